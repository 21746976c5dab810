// Package e2e tests the built computerfs from outside, as its users run it. The scripts in testdata cover the
// command line, and manual_test.go runs the examples of the manual.
// Tests that mount need FUSE, and those with a disk of their own need root.
//
// The long runs are not part of CI:
//
//	go test ./e2e -run Kill -kills 1000 -timeout 1h
//	go test ./e2e -run 'Long|History|Scripts' -long -timeout 1h
//
// Random tests take another -seed, and -binary names a computerfs to test instead of building one.
package e2e
