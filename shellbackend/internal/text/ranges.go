package text

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// span is the positions from first up to, but not including, end. They count from 0.
type span struct{ first, end int }

// rangeWords are the messages about a bad list, which differ for fields and for bytes.
type rangeWords struct{ fromOne, badRange, badValue string }

var (
	fieldWords    = rangeWords{"fields are numbered from 1", "invalid field range", "invalid field value"}
	positionWords = rangeWords{
		"byte/character positions are numbered from 1", "invalid byte or character range",
		"invalid byte/character position",
	}
)

// parseRanges reads a list such as 1,3-5,7- into spans that are in order and do not overlap.
func parseRanges(env *command.Env, list string, words rangeWords) ([]span, error) {
	var spans []span
	for rest, more := list, true; more; rest = rest[min(1, len(rest)):] {
		first, after, hasFirst := cutNumber(rest)
		last, hasLast := first, hasFirst
		after, dash := strings.CutPrefix(after, "-")
		if dash {
			last, after, hasLast = cutNumber(after)
		}
		rest, more = after, after != ""
		switch {
		case dash && hasFirst && first == 0:
			return nil, command.Usagef("%s", words.fromOne)
		case more && rest[0] == '-':
			return nil, command.Usagef("%s", words.badRange)
		case more && rest[0] != ',' && !isBlank(rest[0]):
			return nil, command.Usagef("%s %s", words.badValue, wording.Cite(env, rest))
		case !dash && first == 0:
			return nil, command.Usagef("%s", words.fromOne)
		case !hasFirst && !hasLast:
			return nil, command.Usagef("invalid range with no endpoint: -")
		case !hasLast:
			last = math.MaxInt
		case last < max(first, 1):
			return nil, command.Usagef("invalid decreasing range")
		}
		spans = append(spans, span{max(first, 1) - 1, last})
	}
	return mergeSpans(spans), nil
}

func mergeSpans(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	merged := spans[:1]
	for _, next := range spans[1:] {
		if last := &merged[len(merged)-1]; next.first < last.end {
			last.end = max(last.end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func complementSpans(spans []span) []span {
	var gaps []span
	from := 0
	for _, taken := range append(spans, span{math.MaxInt, math.MaxInt}) {
		if from < taken.first {
			gaps = append(gaps, span{from, taken.first})
		}
		from = taken.end
	}
	return gaps
}
