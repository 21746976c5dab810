package charset

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// lookalikes are the characters that do not decompose into ASCII. Each is followed by its stand-in.
const lookalikes = ` ßss ÆAE æae ŒOE œoe ØO øo ÐD ðd ÞTH þth ĐD đd ŁL łl ıi ‘' ’' ‚, “" ”" „,, «<< »>> ‹< ›>` +
	` ‐- ‑- –- —-- −- •o ·. ×x ÷/ ±+/- ©(C) ®(R) ™(TM) €EUR £GBP ¥JPY ¢c µu ←<- →-> ↔<-> ⇒=> ≤<= ≥>= ≠!= ¡! ` +
	"\ufeff \u200b "

// Transliterate returns ASCII that stands for r, or "?".
func Transliterate(r rune) string {
	if _, after, found := strings.Cut(lookalikes, " "+string(r)); found {
		standIn, _, _ := strings.Cut(after, " ")
		return standIn
	}
	var plain strings.Builder
	for _, part := range norm.NFKD.String(string(r)) {
		if part < utf8.RuneSelf {
			plain.WriteRune(part)
		} else if !unicode.Is(unicode.Mn, part) {
			return "?"
		}
	}
	return plain.String()
}
