package awk

// random gives the numbers that gawk gives for a seed: BSD's additive generator of degree 63,
// read through a shuffling table.
type random struct {
	seed    int
	started bool
	state   [63]uint32
	rear    int
	shuffle [512]uint32
	last    uint32
}

// reseed returns the previous seed.
func (r *random) reseed(seed int) int {
	previous := r.seed
	r.seed, r.started = seed, false
	return previous
}

func (r *random) start() {
	r.started, r.rear, r.state[0] = true, 0, uint32(r.seed)
	for i := 1; i < len(r.state); i++ {
		r.state[i] = parkMiller(int32(r.state[i-1]))
	}
	for i := range r.shuffle {
		r.shuffle[i] = r.add()
	}
	r.last = r.add()
	for range 10 * len(r.state) {
		r.draw()
	}
}

func parkMiller(x int32) uint32 {
	if x == 0 {
		x = 123459876
	}
	if x = 16807*(x%127773) - 2836*(x/127773); x < 0 {
		x += 0x7fffffff
	}
	return uint32(x)
}

func (r *random) add() uint32 {
	front := (r.rear + 1) % len(r.state)
	r.state[front] += r.state[r.rear]
	r.rear = front
	return r.state[front] >> 1
}

func (r *random) draw() float64 {
	slot := &r.shuffle[r.last%uint32(len(r.shuffle))]
	r.last, *slot = *slot, r.add()
	return float64(r.last)
}

func (r *random) next() float64 {
	const span = 1 << 31
	if !r.started {
		r.start()
	}
	for {
		low, high := r.draw(), r.draw()
		// Adding and taking away a half rounds as gawk does.
		if number := 0.5 + (low/span+high)/span - 0.5; number < 1 {
			return number
		}
	}
}
