package curl

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"
)

// printFacts prints the format of -w for a transfer that ended with err.
func (t *transfer) printFacts(err error) {
	if t.writeOut == "" {
		return
	}
	texts, numbers := t.facts(failureOf(err))
	var out io.Writer = t.env.Stdout
	for format := t.writeOut; format != ""; {
		var text, name string
		text, name, format = nextInFormat(format)
		header, isHeader := strings.CutPrefix(name, "header:")
		value, isText := texts[name]
		switch number, isNumber := numbers[name]; {
		case name == "":
		case name == "stdout":
			out = t.env.Stdout
		case name == "stderr":
			out = t.env.Stderr()
		case name == "json":
			text = factsAsJSON(texts, numbers)
		case name == "http_code", name == "response_code":
			text = fmt.Sprintf("%03d", t.status())
		case isHeader:
			text = t.responseHeader(header)
		case isText, isNumber:
			text = value + number
		default:
			t.env.Warnf("unknown --write-out variable: '%s'", name)
		}
		fmt.Fprint(out, text)
	}
}

// nextInFormat takes some plain text, or the name of a variable, from the start of a format.
func nextInFormat(format string) (text, name, rest string) {
	for opening, prefix := range map[string]string{"%{": "", "%header{": "header:"} {
		if inside, ok := strings.CutPrefix(format, opening); ok && strings.Contains(inside, "}") {
			name, rest, _ = strings.Cut(inside, "}")
			return "", prefix + name, rest
		}
	}
	for escape, meaning := range map[string]string{"%%": "%", `\n`: "\n", `\r`: "\r", `\t`: "\t"} {
		if rest, ok := strings.CutPrefix(format, escape); ok {
			return meaning, "", rest
		}
	}
	end := len(format)
	if i := strings.IndexAny(format[1:], `%\`); i >= 0 {
		end = i + 1
	}
	return format[:end], "", format[end:]
}

// facts returns the variables of -w: those that JSON quotes, and those that it does not.
func (t *transfer) facts(failed failure) (texts, numbers map[string]string) {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.6f", d.Seconds()) }
	total := time.Since(t.started)
	speed := func(bytes int64) string { return whole(int64(float64(bytes) / max(total.Seconds(), 1e-6))) }
	remoteIP, remotePort, _ := net.SplitHostPort(t.remote)
	port, _ := strconv.ParseInt(remotePort, 10, 64)
	texts = map[string]string{
		"url": t.url, "url_effective": t.url, "redirect_url": "", "http_version": "0", "method": t.lastMethod,
		"content_type": t.responseHeader("Content-Type"), "scheme": strings.ToUpper(t.current.scheme),
		"filename_effective": t.output.name, "errormsg": failed.message, "remote_ip": remoteIP,
	}
	if t.current.scheme != "" {
		texts["url_effective"] = t.current.String()
	}
	if next, err := t.current.resolve(t.redirection()); err == nil && t.redirection() != "" {
		texts["redirect_url"] = next.String()
	}
	if t.response != nil {
		texts["http_version"] = strings.TrimSuffix(strings.TrimPrefix(t.response.Proto, "HTTP/"), ".0")
	}
	return texts, map[string]string{
		"http_code": whole(int64(t.status())), "response_code": whole(int64(t.status())),
		"exitcode": whole(int64(failed.code)), "num_redirects": whole(int64(t.redirects)), "remote_port": whole(port),
		"size_download": whole(t.downloaded), "size_upload": whole(t.uploaded),
		"size_header": whole(t.headerBytes), "size_request": whole(t.requestBytes + t.uploaded),
		"speed_download": speed(t.downloaded), "speed_upload": speed(t.uploaded),
		// The network resolves and connects in one call.
		"time_namelookup": seconds(t.connectTime), "time_connect": seconds(t.connectTime),
		"time_appconnect": seconds(t.handshakeTime), "time_pretransfer": seconds(max(t.connectTime, t.handshakeTime)),
		"time_starttransfer": seconds(t.firstByteTime), "time_total": seconds(total),
	}
}

func factsAsJSON(texts, numbers map[string]string) string {
	object := map[string]json.RawMessage{}
	for name, text := range texts {
		object[name], _ = json.Marshal(text)
		if text == "" {
			object[name] = json.RawMessage("null")
		}
	}
	for name, number := range numbers {
		object[name] = json.RawMessage(number)
	}
	encoded, _ := json.Marshal(object) // strings and numbers always encode
	return string(encoded)
}
