package jq

import (
	"encoding/base32"
	"encoding/base64"
	"math"
	"net/url"
	"strings"
)

// The replacers build their tables when they are first used.
var (
	htmlEscaper = strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", "'", "&apos;", `"`, "&quot;")
	tabEscaper  = strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`, `\`, `\\`)
)

// applyFormat is @name. Its result is a string.
func applyFormat(in value, name string) (value, error) {
	switch name {
	case "json":
		return toJSON(in), nil
	case "csv":
		return formatRow(in, name, ",", func(text string) string {
			return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		})
	case "tsv":
		return formatRow(in, name, "\t", tabEscaper.Replace)
	case "sh":
		return formatWords(in)
	}
	text := toText(in)
	switch name {
	case "text":
		return text, nil
	case "html":
		return htmlEscaper.Replace(text), nil
	case "uri":
		return strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), nil
	case "urid":
		plain, err := url.PathUnescape(text)
		return decoded([]byte(plain), err, text, "is not a valid uri encoding")
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(text)), nil
	case "base64d":
		return decodeBase64(text)
	case "base32":
		return base32.StdEncoding.EncodeToString([]byte(text)), nil
	case "base32d":
		plain, err := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.TrimRight(text, "="))
		return decoded(plain, err, text, "is not valid base32 data")
	}
	return nil, failf("%s is not a valid format", name)
}

func decoded(plain []byte, err error, text, complaint string) (value, error) {
	if err != nil {
		return nil, wrongType(text, complaint)
	}
	return validText(string(plain)), nil
}

func decodeBase64(text string) (value, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	digits, _, _ := strings.Cut(text, "=")
	if strings.Trim(digits, alphabet) != "" {
		return nil, wrongType(text, "is not valid base64 data")
	}
	plain, err := base64.RawStdEncoding.DecodeString(digits)
	return decoded(plain, err, text, "trailing base64 byte found")
}

func formatRow(in value, name, separator string, quote func(string) string) (value, error) {
	row, ok := in.(*array)
	if !ok {
		return nil, wrongType(in, "cannot be "+name+"-formatted, only array")
	}
	cells := make([]string, len(row.items))
	for i, item := range row.items {
		number, _ := asNumber(item)
		if kindOf(item) >= arrayKind {
			return nil, wrongType(item, "is not valid in a csv row")
		}
		if text, ok := item.(string); ok {
			cells[i] = quote(text)
		} else if item != nil && !math.IsNaN(number) {
			cells[i] = toJSON(item)
		}
	}
	return strings.Join(cells, separator), nil
}

func formatWords(in value) (value, error) {
	list, ok := in.(*array)
	if !ok {
		list = arrayOf(in)
	}
	words := make([]string, len(list.items))
	for i, item := range list.items {
		if text, ok := item.(string); ok {
			words[i] = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		} else {
			words[i] = toJSON(item)
			if kindOf(item) >= arrayKind {
				return nil, wrongType(item, "can not be escaped for shell")
			}
		}
	}
	return strings.Join(words, " "), nil
}
