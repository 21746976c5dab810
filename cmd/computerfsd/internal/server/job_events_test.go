package server

import (
	"io"
	"net/http"
	"testing"
)

func TestAJobsStreamsAreToldApartOnRequest(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	job := s.startJob("a", "printf out; printf err >&2")
	for _, query := range []string{"follow=true", "from=0"} {
		request, _ := http.NewRequestWithContext(t.Context(), "GET", s.url+"/v1/workspaces/"+job+"/output?"+query, nil)
		request.Header.Set("Authorization", "Bearer secret")
		request.Header.Set("Accept", eventsType)
		response, err := s.client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if want := `{"stdout":"b3V0"}` + "\n" + `{"stderr":"ZXJy"}` + "\n"; err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v, want %q", query, got, err, want)
		}
	}
}

func TestAnEmptyStdinIsAllOfAJobsInput(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("POST a/jobs", `{"script": "cat; echo ended", "stdin": "", "timeoutMs": 30000}`, 200, `"id":1`)
	s.want("GET a/jobs/1/output?follow=true", "", 200, "ended")
}
