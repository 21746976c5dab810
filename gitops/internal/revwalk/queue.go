package revwalk

// queue gives out the node with the highest rank, and among equals the one that came first.
type queue struct {
	items  []ranked
	pushed int
}

type ranked struct {
	node    *Node
	rank    int64
	arrival int
}

func (q *queue) before(i, j int) bool {
	a, b := q.items[i], q.items[j]
	return a.rank > b.rank || a.rank == b.rank && a.arrival < b.arrival
}

func (q *queue) push(n *Node, rank int64) {
	q.pushed++
	q.items = append(q.items, ranked{n, rank, q.pushed})
	for i := len(q.items) - 1; i > 0 && q.before(i, (i-1)/2); i = (i - 1) / 2 {
		q.items[i], q.items[(i-1)/2] = q.items[(i-1)/2], q.items[i]
	}
}

func (q *queue) pop() *Node {
	top, last := q.items[0].node, len(q.items)-1
	q.items[0], q.items = q.items[last], q.items[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && q.before(child+1, child) {
			child++
		}
		if !q.before(child, i) {
			break
		}
		q.items[i], q.items[child] = q.items[child], q.items[i]
	}
	return top
}
