package jq

import (
	"cmp"
	"slices"
)

type keyedItem struct {
	key, item value
	position  int
}

func (l library) addOrderings() {
	const unsortable, unrankable = "cannot be sorted, as they are not both arrays", "cannot be iterated over"
	l.keyed("sort_by", unsortable, func(m *machine, items []keyedItem) value { return itemsOf(m.sortByKey(items)) })
	l.keyed("group_by", unsortable, (*machine).groupByKey)
	l.keyed("min_by", unrankable, func(_ *machine, items []keyedItem) value { return extreme(items, true) })
	l.keyed("max_by", unrankable, func(_ *machine, items []keyedItem) value { return extreme(items, false) })
	l.unkeyed("sort", func(in value) error { return wrongType(in, "cannot be sorted, as it is not an array") })
	l.unkeyed("min", func(in value) error { return wrongTypes(in, in, unrankable) })
	l.unkeyed("max", func(in value) error { return wrongTypes(in, in, unrankable) })
}

// keyed adds a function of an array whose items are ranked by a filter.
func (l library) keyed(name, complaint string, apply func(m *machine, items []keyedItem) value) {
	l[name+"/1"] = func(c *compiler, arguments []*filter) *filter {
		m, key := c.machine, arguments[0].one
		allKeys := collecting(pipe(m.iteration(false), collecting(arguments[0])))
		if key == nil {
			key = collecting(arguments[0]).one
		}
		return computed(func(s *scope, in value) (_ value, err error) {
			list, ok := in.(*array)
			if !ok {
				keys, err := allKeys.one(s, in)
				return nil, cmp.Or(err, wrongTypes(in, keys, complaint))
			}
			items := make([]keyedItem, len(list.items))
			for i, item := range list.items {
				items[i] = keyedItem{item: item, position: i}
				if items[i].key, err = key(s, item); err != nil {
					return nil, err
				}
			}
			return apply(m, items), nil
		})
	}
}

// unkeyed adds name as name_by(.), with its own message for what is not an array.
func (l library) unkeyed(name string, refuse func(in value) error) {
	l[name+"/0"] = func(c *compiler, _ []*filter) *filter {
		ranked := c.builtin(name+"_by", identity())
		return computed(func(s *scope, in value) (value, error) {
			if kindOf(in) != arrayKind {
				return nil, refuse(in)
			}
			return ranked.one(s, in)
		})
	}
}

func itemsOf(items []keyedItem) value {
	return arrayFrom(items, func(k keyedItem) value { return k.item })
}

func (m *machine) sortByKey(items []keyedItem) []keyedItem {
	slices.SortFunc(items, func(a, b keyedItem) int {
		m.tick()
		return cmp.Or(compare(a.key, b.key), a.position-b.position)
	})
	return items
}

func (m *machine) groupByKey(items []keyedItem) value {
	groups := &array{}
	for m.sortByKey(items); len(items) > 0; {
		count := 1
		for count < len(items) && equal(items[count].key, items[0].key) {
			count++
		}
		groups.items, items = append(groups.items, itemsOf(items[:count])), items[count:]
	}
	return groups
}

// extreme returns the first of the least items, or the last of the greatest.
func extreme(items []keyedItem, least bool) value {
	var best keyedItem
	for i, item := range items {
		if i == 0 || compare(item.key, best.key) < 0 == least {
			best = item
		}
	}
	return best.item
}
