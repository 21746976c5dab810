package vars

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestAnArrayAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	array, model := &Array{}, map[int64]string{}
	for step := range 20000 {
		index := random.Int64N(40)
		if random.IntN(2) == 0 {
			model[index] = strconv.Itoa(step)
			array.Set(index, model[index])
		} else {
			delete(model, index)
			array.Delete(index)
		}
		indexes := slices.Sorted(maps.Keys(model))
		value, _ := array.Get(index)
		if value != model[index] || array.count() != len(model) || array.End() != slices.Max(append(indexes, -1))+1 {
			t.Fatalf("step %d: element %q, count %d, end %d; want %v", step, value, array.count(), array.End(), model)
		}
		for position := 0; step%17 == 0 && position < len(indexes); position++ {
			if all := array.ordered(); all.indexAt(position) != indexes[position] || all.values[position] != model[indexes[position]] {
				t.Fatalf("step %d: got %v, want %v", step, all, model)
			}
		}
	}
}

func TestFillingAnArrayBackwardsMovesEachElementAFewTimes(t *testing.T) {
	const size = 10000
	array, moved := &Array{}, 0
	for index := int64(size); index > 0; index-- {
		before := len(array.sorted.values)
		array.Set(index, "x")
		if len(array.sorted.values) != before {
			moved += len(array.sorted.values)
		}
	}
	if moved > 4*size || array.count() != size {
		t.Errorf("%d moves for %d elements", moved, array.count())
	}
}
