package python

import (
	"bytes"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/python/reseed"
)

// imageLocale is the shell's default, under which the image is made.
const imageLocale = "C.UTF-8"

// ImageCommand returns a command that starts an interpreter, and hands its memory to save.
// It must run with the shell's default variables.
func ImageCommand(runtime Runtime, save func(memory []byte, seeds *reseed.Plan)) command.Command {
	run := func(env *command.Env) error {
		return withInterpreter(env, runtime, &Budget{}, func(i *interpreter) error { return i.makeImage(save) })
	}
	return command.Command{Name: "make-image", Run: run}
}

func (i *interpreter) makeImage(save func(memory []byte, seeds *reseed.Plan)) error {
	if err := i.load(Blank); err != nil {
		return err
	}
	// What site does depends on the script, so it is left until the image is resumed.
	if err := i.configure(executable, []string{"-S"}); err != nil {
		return err
	}
	if err := i.execute("__import__('_computerfs.image').image.prepare()"); err != nil {
		return err
	}
	address := i.machine.Address
	types := reseed.Types{
		String: address("PyUnicode_Type"), Bytes: address("PyBytes_Type"),
		Set: address("PySet_Type"), FrozenSet: address("PyFrozenSet_Type"),
	}
	memory := bytes.Clone(i.machine.Memory())
	save(memory, reseed.Survey(memory, types, address("_Py_HashSecret")))
	return nil
}
