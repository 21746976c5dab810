package text

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type vertex struct {
	name string
	// waiting counts the edges into the vertex, from vertices not yet printed.
	waiting    int
	successors []*vertex
	// onward is the next vertex of the path along which a loop is being sought.
	onward *vertex
}

func tsort(env *command.Env) error {
	names, err := env.Parse()
	if err := cmp.Or(err, arguments.Check(env, names, 0, 1)); err != nil {
		return err
	}
	name := arguments.OrStdin(names)[0]
	vertices, err := readGraph(env, name)
	if err != nil {
		return err
	}
	for {
		if vertices = printFree(env.Stdout, vertices); len(vertices) == 0 {
			return nil
		}
		env.Fail(command.Errorf("%s: input contains a loop:", wording.QuoteIfNeeded(name)))
		breakLoop(env, vertices)
	}
}

// readGraph returns the vertices in the order of their names.
func readGraph(env *command.Env, name string) ([]*vertex, error) {
	byName := map[string]*vertex{}
	var from *vertex
	err := eachLine(env, []string{name}, '\n', func(line []byte, _ bool) {
		for token := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' }) {
			to := byName[string(token)]
			if to == nil {
				to = &vertex{name: string(token)}
				byName[to.name] = to
			}
			if from == nil {
				from = to
				continue
			}
			if from != to {
				from.successors, to.waiting = append(from.successors, to), to.waiting+1
			}
			from = nil
		}
	})
	if from != nil {
		return nil, command.Errorf("%s: input contains an odd number of tokens", wording.QuoteIfNeeded(name))
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *vertex) int { return cmp.Compare(a.name, b.name) }), err
}

// printFree prints the vertices that no loop holds back, and returns the others.
func printFree(out *command.Output, vertices []*vertex) []*vertex {
	queue := slices.DeleteFunc(slices.Clone(vertices), func(v *vertex) bool { return v.waiting > 0 })
	for ; len(queue) > 0; queue = queue[1:] {
		out.Line(queue[0].name)
		for _, next := range slices.Backward(queue[0].successors) {
			if next.waiting--; next.waiting == 0 {
				queue = append(queue, next)
			}
		}
	}
	return slices.DeleteFunc(vertices, func(v *vertex) bool { return v.waiting == 0 })
}

// breakLoop walks edges backwards until it meets its own path, names that loop and cuts one edge.
func breakLoop(env *command.Env, vertices []*vertex) {
	path := vertices[0]
	for i := 1; ; i++ {
		env.CheckInterrupt()
		v := vertices[i%len(vertices)]
		edge := slices.Index(v.successors, path)
		if edge < 0 {
			continue
		}
		if v.onward == nil {
			v.onward, path = path, v
			continue
		}
		v.successors, path.waiting = slices.Delete(v.successors, edge, edge+1), path.waiting-1
		for ; path != v; path = path.onward {
			env.Warnf("%s", path.name)
		}
		env.Warnf("%s", v.name)
		for _, v := range vertices {
			v.onward = nil
		}
		return
	}
}
