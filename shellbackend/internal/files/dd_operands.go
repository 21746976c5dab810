package files

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

func (c *blockCopier) readOperand(operand string) (err error) {
	key, value, found := strings.Cut(operand, "=")
	if !found {
		key = ""
	}
	switch key {
	case "if":
		c.input = value
	case "of":
		c.output = value
	case "bs":
		c.inSize, err = c.blockSize(value)
		c.outSize, c.sameBlocks = c.inSize, true
	case "ibs":
		c.inSize, err = c.blockSize(value)
	case "obs":
		c.outSize, err = c.blockSize(value)
	case "count":
		c.count, err = c.amount(value, "count_bytes")
	case "skip", "iseek":
		c.skip, err = c.amount(value, "skip_bytes")
	case "seek", "oseek":
		c.seek, err = c.amount(value, "seek_bytes")
	case "conv":
		err = c.setFlags(value, "conversion", "notrunc excl nocreat sync fsync fdatasync sparse noerror ucase lcase swab")
	case "iflag":
		err = c.setFlags(value, "input flag", "fullblock count_bytes skip_bytes direct nocache noatime binary")
	case "oflag":
		// Here sync is a way to write, and no padding.
		value = strings.NewReplacer("dsync", "fsync", "sync", "fsync").Replace(value)
		err = c.setFlags(value, "output flag", "append seek_bytes fsync direct nocache noatime binary")
	case "status":
		c.status, err = value, c.setFlags(value, "status level", "none noxfer progress")
	default:
		err = command.Usagef("unrecognized operand %s", wording.Cite(c.env, operand))
	}
	return err
}

func (c *blockCopier) setFlags(list, what, known string) error {
	for word := range strings.SplitSeq(list, ",") {
		if !slices.Contains(strings.Fields(known), word) {
			return command.Usagef("invalid %s: %s", what, wording.Cite(c.env, word))
		}
		c.flags[word] = true
	}
	return nil
}

// amount reads a product such as 2x4K. One that ends in B sets the flag that makes it count bytes.
func (c *blockCopier) amount(text, bytesFlag string) (int64, error) {
	product := int64(1)
	for factor := range strings.SplitSeq(text, "x") {
		if digits, ok := strings.CutSuffix(factor, "w"); ok {
			factor, product = digits, saturated(product, 2)
		}
		number, err := units.Parse(strings.TrimSuffix(factor, "c"))
		if errors.Is(err, units.ErrSyntax) && strings.HasSuffix(factor, "B") {
			number, err = strconv.ParseInt(factor[:len(factor)-1], 10, 64)
		}
		if err != nil || number < 0 {
			return 0, command.Errorf("invalid number: %s", wording.Cite(c.env, text))
		}
		product = saturated(product, number)
	}
	c.flags[bytesFlag] = c.flags[bytesFlag] || strings.HasSuffix(text, "B")
	return product, nil
}

func saturated(a, b int64) int64 {
	if b > 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

func (c *blockCopier) blockSize(text string) (int64, error) {
	size, err := c.amount(text, "")
	if err == nil && size == 0 {
		err = command.Errorf("invalid number: %s", wording.Cite(c.env, text))
	}
	return size, err
}

func (c *blockCopier) inBytes(amount, blockSize int64, bytesFlag string) int64 {
	if c.flags[bytesFlag] {
		return amount
	}
	return saturated(amount, blockSize)
}
