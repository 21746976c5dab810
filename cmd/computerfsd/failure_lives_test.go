package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// reborn is the workspace that the failure test deletes and creates, again and again.
const reborn = "reborn"

// liveAndDie goes through the workspace's lives, on each server in turn, whatever befalls them. Each life
// must show its own writes, all of them, and no token of an earlier one may open it.
func (t *trial) liveAndDie(stopped *atomic.Bool) {
	turn := 0
	// insist repeats a request until it is answered, which must be with one of the statuses.
	insist := func(token, target, body string, statuses ...int) reply {
		for {
			turn++
			got := t.servers[turn%3].Load().as(token).call(target, body)
			if stopped.Load() || slices.Contains(statuses, got.status) {
				return got
			}
			if got.status != 0 && got.status != http.StatusServiceUnavailable {
				t.Errorf("%s: got %d %s, want one of %v", target, got.status, got.text, statuses)
				return got
			}
			time.Sleep(25 * time.Millisecond)
		}
	}
	earlier := "no token yet"
	for life := 0; !stopped.Load(); life++ {
		// A request whose answer was lost makes its repeat a 409, or a 404.
		insist("", "PUT "+reborn, "", http.StatusCreated, http.StatusConflict)
		token := insist("", "POST "+reborn+"/tokens", `{"access": "write"}`, http.StatusOK).Token
		insist(earlier, "POST "+reborn+"/exec", scriptBody("touch intruder"), http.StatusUnauthorized)
		var want strings.Builder
		for write := range 3 {
			fmt.Fprintf(&want, "%d.%d\n", life, write)
			got := insist(token, "POST "+reborn+"/exec", scriptBody(fmt.Sprintf("touch %d.%d; ls", life, write)), http.StatusOK)
			if got.Stdout != want.String() && !stopped.Load() {
				t.Errorf("life %d shows %q, want %q", life, got.Stdout, want.String())
			}
		}
		insist("", "DELETE "+reborn, "", http.StatusNoContent, http.StatusNotFound)
		for range t.servers {
			insist("", "GET "+reborn+"/dirs/workspace", "", http.StatusNotFound)
		}
		earlier = token
		t.deaths.Add(1)
	}
}
