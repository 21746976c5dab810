// Package curl is curl and wget: HTTP/1.1, over connections that the script's network grants.
//
// It writes requests and reads headers itself, since package http would change their order and case.
package curl

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{{
	Name: "curl", Usage: "[OPTION]... URL...", Summary: "Fetch from, or send to, the hosts granted by --allow-host.",
	FailureStatus: int(codeUsage), Run: run,
}, {
	Name: "wget", Usage: "[OPTION]... URL...", Summary: "Download from the hosts granted by --allow-host.",
	UsageStatus: wgetUsage, Run: runWget,
}}

func run(env *command.Env) error {
	options, err := parseOptions(env)
	if err != nil {
		return err
	}
	session := &session{env: env, options: options}
	if err := session.prepare(); err != nil {
		session.report(err)
		return nil
	}
	for i, pattern := range options.urls {
		if err := session.fetchAll(i, pattern); err != nil {
			session.report(err)
		}
		if options.failEarly && env.Status != 0 {
			break
		}
	}
	session.saveCookies()
	return nil
}
