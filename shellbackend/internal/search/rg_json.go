package search

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/computerfs/computerfs/command"
)

// jsonPrinter prints ripgrep's JSON Lines. Files are not timed one by one, so their times are 0.
type jsonPrinter struct{ *rgPrinter }

func (jsonPrinter) line(s *searcher, l line) {
	if !s.began {
		s.openFile()
		s.out = fmt.Appendf(s.out, `{"type":"begin","data":{"path":%s}}`+"\n", jsonData([]byte(s.name)))
	}
	kind, number := "context", "null"
	if l.selected {
		kind = "match"
	}
	if s.numbered {
		number = strconv.Itoa(l.number)
	}
	var matches []string
	if l.selected != s.invert {
		for _, match := range s.findSpans(s.content(l.text)) {
			matches = append(matches, fmt.Sprintf(`{"match":%s,"start":%d,"end":%d}`,
				jsonData(l.text[match.start:match.end]), match.start, match.end))
		}
	}
	s.matches += len(matches)
	s.out = fmt.Appendf(s.out,
		`{"type":"%s","data":{"path":%s,"lines":%s,"line_number":%s,"absolute_offset":%d,"submatches":[%s]}}`+"\n",
		kind, jsonData([]byte(s.name)), jsonData(l.text), number, l.offset, strings.Join(matches, ","))
}

func (jsonPrinter) end(s *searcher) {
	if !s.began {
		return
	}
	nul := "null"
	if s.nul >= 0 {
		nul = strconv.FormatInt(s.nul, 10)
	}
	printed := s.printed() - s.outputStart
	s.out = fmt.Appendf(s.out, `{"type":"end","data":{"path":%s,"binary_offset":%s,"stats":{`+
		`"elapsed":{"secs":0,"nanos":0,"human":"0.000000s"},"searches":1,"searches_with_match":%d,`+
		`"bytes_searched":%d,"bytes_printed":%d,"matched_lines":%d,"matches":%d}}}`+"\n",
		jsonData([]byte(s.name)), nul, min(s.selected, 1), s.base+int64(s.at), printed, s.selected, s.matches)
	s.outputStart = s.printed() - printed // the totals leave this message out
}

func printJSONSummary(out *command.Output, total tally, elapsed time.Duration) {
	out.Printf(`{"data":{"elapsed_total":%s,"stats":{"bytes_printed":%d,"bytes_searched":%d,"elapsed":%[1]s,`+
		`"matched_lines":%[4]d,"matches":%d,"searches":%d,"searches_with_match":%d}},"type":"summary"}`+"\n",
		fmt.Sprintf(`{"human":"%.6fs","nanos":%d,"secs":%d}`, elapsed.Seconds(), elapsed%time.Second, elapsed/time.Second),
		total.printed, total.searched, total.lines, total.matches, total.files, total.matchingFiles)
}

// jsonData returns an object that holds text, or in base 64 what is not UTF-8.
func jsonData(text []byte) []byte {
	if !utf8.Valid(text) {
		return fmt.Appendf(nil, `{"bytes":"%s"}`, base64.StdEncoding.EncodeToString(text))
	}
	out := []byte(`{"text":"`)
	for _, c := range text {
		if i := strings.IndexByte("\"\\\b\f\n\r\t", c); i >= 0 {
			out = append(out, '\\', `"\bfnrt`[i])
		} else if c < ' ' {
			out = fmt.Appendf(out, `\u%04x`, c)
		} else {
			out = append(out, c)
		}
	}
	return append(out, `"}`...)
}
