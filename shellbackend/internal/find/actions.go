package find

import (
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/prompt"
)

// maxCommandBytes is how long a command line that find or xargs builds may grow, as in GNU's.
const maxCommandBytes = 128 << 10

func (f *finder) delete(file *command.Node) bool {
	if file.Path == "." {
		return true
	}
	err := f.env.FS.Remove(file.Path)
	if err != nil {
		f.env.Fail(command.Errorf("cannot delete %s: %w", wording.Cite(f.env, file.Path), err))
	}
	return err == nil
}

// execution is one -exec, -execdir, -ok or -okdir.
type execution struct {
	*finder
	template    []string
	inDir, asks bool

	// batch holds the names that wait for a run in dir, and size counts their bytes.
	batch []string
	dir   string
	size  int
}

func (p *parser) execution(name string) (predicate, error) {
	p.hasAction = true
	e := &execution{finder: p.finder, inDir: strings.HasSuffix(name, "dir"), asks: strings.HasPrefix(name, "-ok")}
	for i, word := range p.words {
		gathers := word == "+" && i > 0 && !e.asks && strings.Contains(p.words[i-1], "{}")
		if word != ";" && !gathers {
			continue
		}
		e.template, p.words = p.words[:i], p.words[i+1:]
		switch {
		case i == 0:
			return nil, command.Errorf("invalid argument `;' to `%s'", name)
		case !gathers:
			return e.runOne, nil
		case strings.Count(strings.Join(e.template, " "), "{}") > 1:
			return nil, command.Errorf("Only one instance of {} is supported with %s ... +", name)
		case e.template[i-1] != "{}":
			return nil, command.Errorf("In %s the %s must appear by itself, but you specified %s",
				wording.Cite(p.env, name+" ... {} +"), wording.Cite(p.env, "{}"), wording.Cite(p.env, e.template[i-1]))
		}
		e.template = e.template[:i-1]
		p.finishers = append(p.finishers, e.runBatch)
		return e.gather, nil
	}
	return nil, command.Errorf("missing argument to `%s'", name)
}

// locate returns the directory to run in, and the file's name from there.
func (e *execution) locate(file *command.Node) (dir, name string) {
	if !e.inDir || file.Name == "/" {
		return "", file.Path
	}
	dir, _ = path.Split(strings.TrimRight(file.Path, "/"))
	return dir, "./" + file.Path[len(dir):]
}

func (e *execution) runOne(file *command.Node) bool {
	dir, name := e.locate(file)
	call := command.Call{Dir: dir, Args: make([]string, len(e.template))}
	for i, word := range e.template {
		call.Args[i] = strings.ReplaceAll(word, "{}", name)
	}
	if e.asks {
		if !prompt.Ask(e.env, "< "+e.template[0]+" ... "+file.Path+" > ? ") {
			return false
		}
		call.Stdin = strings.NewReader("")
	}
	return e.run(call)
}

func (e *execution) gather(file *command.Node) bool {
	dir, name := e.locate(file)
	if dir != e.dir || e.size+len(name) >= maxCommandBytes {
		e.runBatch()
	}
	e.batch, e.dir, e.size = append(e.batch, name), dir, e.size+len(name)+1
	return true
}

func (e *execution) runBatch() {
	if len(e.batch) > 0 && !e.run(command.Call{Dir: e.dir, Args: slices.Concat(e.template, e.batch)}) {
		e.env.Status = 1
	}
	e.batch, e.size = e.batch[:0], 0
}

func (e *execution) run(call command.Call) bool {
	e.ranProgram = true
	status, err := e.env.Run(call)
	e.env.CheckInterrupt()
	if err != nil {
		e.env.Warnf("%v", e.fileError(call.Args[0], err))
	}
	return status == 0
}
