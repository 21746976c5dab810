package server

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
	// maxPassedOver bounds the deleted names that one page looks at in the bucket.
	maxPassedOver = 2000
)

type listed struct {
	Name     string    `json:"name"`
	Modified time.Time `json:"modified"`
}

// page is part of the workspaces, in the order of their names' bytes.
type page struct {
	Workspaces []listed `json:"workspaces"`
	// Next is what to ask for the names after. It is empty when there are none.
	Next string `json:"next,omitempty"`
}

func (s *Server) listWorkspaces(c *call) error {
	limit, err := c.number("limit")
	if err != nil {
		return err
	}
	if limit > maxPageSize {
		return refusal(http.StatusBadRequest, "limit is at most %d", maxPageSize)
	}
	query := c.request.URL.Query()
	prefix, after := query.Get("prefix"), query.Get("after")
	if CheckName(cmp.Or(prefix, "any")) != nil || CheckName(cmp.Or(after, "any")) != nil {
		return refusal(http.StatusBadRequest, "prefix and after must each be the start of a workspace's name")
	}
	list := s.listFiles
	if s.config.Replicas != nil {
		list = s.listReplicas
	}
	size := int(cmp.Or(limit, defaultPageSize))
	// One more tells whether this is the last page.
	found, err := list(c.context(), prefix, after, size+1)
	if err != nil {
		return err
	}
	if len(found.Workspaces) > size {
		found = page{found.Workspaces[:size], found.Workspaces[size-1].Name}
	}
	return answer(c.response, http.StatusOK, found)
}

func (s *Server) listFiles(_ context.Context, prefix, after string, count int) (page, error) {
	entries, err := os.ReadDir(s.config.Dir)
	if err != nil {
		return page{}, err
	}
	var names []string
	for _, entry := range entries {
		name, isWorkspace := nameOfFile(entry.Name())
		if isWorkspace && !entry.IsDir() && name > after && strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	found := page{Workspaces: []listed{}}
	for _, name := range names {
		if info, err := os.Stat(s.config.pathOf(name)); err == nil { // it may have been deleted since
			found.Workspaces = append(found.Workspaces, listed{name, info.ModTime().UTC()})
		}
		if len(found.Workspaces) == count {
			break
		}
	}
	return found, nil
}

// listReplicas may give more than count. It gives fewer, and a Next, after a long run of deleted names.
func (s *Server) listReplicas(ctx context.Context, prefix, after string, count int) (page, error) {
	found := page{Workspaces: []listed{}}
	for passedOver := 0; passedOver < maxPassedOver; {
		wanted := min(count-len(found.Workspaces)+passedOver, maxPageSize)
		names, err := s.config.Replicas.Names(ctx, prefix, after, wanted)
		if err != nil {
			return page{}, unavailable(ranNo, err)
		}
		times, err := s.config.Replicas.Written(ctx, names)
		if err != nil {
			return page{}, unavailable(ranNo, err)
		}
		for i, name := range names {
			if times[i].IsZero() {
				passedOver++
			} else {
				found.Workspaces = append(found.Workspaces, listed{name, times[i].UTC()})
			}
			after = name
		}
		if len(names) < wanted || len(found.Workspaces) >= count {
			return found, nil
		}
	}
	found.Next = after
	return found, nil
}
