package storetest

import (
	"flag"
	"runtime"
	"strconv"
)

// OverlapWaits lets at least eight parallel tests run at once, unless -parallel says otherwise. Go's
// default is one for each core, which leaves the cores idle while tests wait for a lease or a time limit.
// Call it in TestMain, before the flags are parsed.
func OverlapWaits() {
	const atLeast = 8
	if err := flag.Set("test.parallel", strconv.Itoa(max(atLeast, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
}
