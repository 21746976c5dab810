package text

import (
	"cmp"
	"errors"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// translator holds all that tr does to each byte, as tables.
type translator struct {
	complement, deleting, squeezing, truncating bool

	into [256]byte
	// dropped and squeezed hold 0 or 1, so that the loop needs no branch.
	dropped, squeezed [256]uint8
	last              byte
	started           bool
}

func tr(env *command.Env) error {
	t := &translator{}
	operands, err := command.Parser{InOrder: true, Options: []command.Option{
		command.Flag("-c -C --complement", &t.complement, "use the bytes that are not in SET1"),
		command.Flag("-d --delete", &t.deleting, "delete the bytes of SET1"),
		command.Flag("-s --squeeze-repeats", &t.squeezing, "print a run of a byte of the last set once"),
		command.Flag("-t --truncate-set1", &t.truncating, "cut SET1 to the length of SET2"),
	}}.Parse(env, env.Args)
	if err := cmp.Or(err, t.checkOperands(env, operands)); err != nil {
		return err
	}
	sets := make([]byteSet, len(operands))
	for i, operand := range operands {
		if sets[i], err = parseByteSet(env, operand); err != nil {
			return err
		}
	}
	if err := t.build(sets); err != nil {
		return err
	}
	err = eachBlock(env.Stdin, func(block []byte) bool {
		env.Stdout.Bytes(t.apply(block))
		return true
	})
	if err != nil {
		return command.Errorf("read error: %w", err)
	}
	return nil
}

func (t *translator) checkOperands(env *command.Env, operands []string) error {
	const missing = "missing operand after %s\nTwo strings must be given when %s."
	switch count := len(operands); {
	case count == 0:
		return arguments.ErrMissing
	case count == 1 && t.deleting && t.squeezing:
		return command.Usagef(missing, wording.Cite(env, operands[0]), "both deleting and squeezing repeats")
	case count == 1 && !t.deleting && !t.squeezing:
		return command.Usagef(missing, wording.Cite(env, operands[0]), "translating")
	case !t.deleting || t.squeezing:
		return arguments.Check(env, operands, 0, 2)
	case count == 2:
		return command.Usagef(
			"extra operand %s\nOnly one string may be given when deleting without squeezing repeats.",
			wording.Cite(env, operands[1]))
	}
	return arguments.Check(env, operands, 0, 1)
}

func (t *translator) build(sets []byteSet) error {
	for c := range t.into {
		t.into[c] = byte(c)
	}
	from := &sets[0]
	if from.fillAt >= 0 {
		return errors.New("the [c*] repeat construct may not appear in string1")
	}
	if t.complement {
		from.invert()
	}
	if t.deleting {
		for _, c := range from.bytes {
			t.dropped[c] = 1
		}
		if sets[len(sets)-1].fillAt >= 0 {
			return errors.New("the [c*] construct may appear in string2 only when translating")
		}
	} else if len(sets) == 2 {
		if err := t.pair(from, &sets[1]); err != nil {
			return err
		}
	}
	if t.squeezing {
		for _, c := range sets[len(sets)-1].bytes {
			t.squeezed[c] = 1
		}
	}
	return nil
}

func (t *translator) pair(from, to *byteSet) error {
	to.fill(len(from.bytes))
	if err := t.checkPair(from, to); err != nil {
		return err
	}
	for i, c := range from.bytes {
		if i < len(to.bytes) || !t.truncating {
			t.into[c] = to.bytes[min(i, len(to.bytes)-1)]
		}
	}
	return nil
}

func (t *translator) checkPair(from, to *byteSet) error {
	short := len(to.bytes) < len(from.bytes) && !t.truncating
	switch {
	case to.hasEquivalence:
		return errors.New("[=c=] expressions may not appear in string2 when translating")
	case to.hasOtherClass:
		return errors.New("when translating, the only character classes that may appear in\n" +
			"string2 are 'upper' and 'lower'")
	case !t.complement && slices.ContainsFunc(to.cases, func(at int) bool {
		return at <= len(from.bytes) && !slices.Contains(from.cases, at)
	}):
		return errors.New("misaligned [:upper:] and/or [:lower:] construct")
	case short && len(to.bytes) == 0:
		return errors.New("when not truncating set1, string2 must be non-empty")
	case short && to.endsInClass:
		return errors.New("when translating with string1 longer than string2,\n" +
			"the latter string must not end with a character class")
	case t.complement && (from.hasOtherClass || len(from.cases) > 0) &&
		(len(to.bytes) > len(from.bytes) || len(slices.Compact(slices.Clone(to.bytes))) > 1):
		return errors.New("when translating with complemented character classes,\n" +
			"string2 must map all characters in the domain to one")
	}
	return nil
}

// apply changes block in place, and returns what is left of it.
func (t *translator) apply(block []byte) []byte {
	if t.deleting {
		kept := 0
		for _, c := range block {
			block[kept] = c
			kept += int(t.dropped[c] ^ 1)
		}
		block = block[:kept]
	} else {
		for i, c := range block {
			block[i] = t.into[c]
		}
	}
	if !t.squeezing || len(block) == 0 {
		return block
	}
	if !t.started {
		t.started, t.last = true, ^block[0]
	}
	kept, last := 0, t.last
	for _, c := range block {
		block[kept] = c
		same := uint8((uint32(c^last) - 1) >> 31)
		kept += int(same&t.squeezed[c] ^ 1)
		last = c
	}
	t.last = last
	return block[:kept]
}
