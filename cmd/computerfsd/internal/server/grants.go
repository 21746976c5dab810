package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// grantsSetting holds a workspace's grants, as JSON. It is out of any script's reach, and of undo's.
const grantsSetting = "server.grants"

// Git's keys are among the secrets, under names that no variable has.
const (
	gitCredentialPrefix = "git@"
	gitSSHKeyName       = "git-ssh-key"
)

// grants are the part of the server's hosts and secrets that a workspace may use. A nil list is all.
type grants struct {
	Hosts   []string `json:"hosts"`
	Secrets []string `json:"secrets"`
}

func secretNames(options computerfs.Options) []string {
	names := []string{}
	for _, secret := range options.Secrets {
		names = append(names, secret.Name)
	}
	for host := range options.GitCredentials {
		names = append(names, gitCredentialPrefix+host)
	}
	if len(options.GitSSH.Key) > 0 {
		names = append(names, gitSSHKeyName)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// within returns what a server has of the grants, with no nil list. Its flags may have changed since
// they were stored.
func (g grants) within(server computerfs.Options) grants {
	kept := grants{Hosts: append([]string{}, server.AllowHosts...), Secrets: secretNames(server)}
	if g.Hosts != nil {
		allowed, _ := network.Allow(server.AllowHosts...) // they were checked at start-up
		kept.Hosts = slices.DeleteFunc(slices.Clone(g.Hosts), func(host string) bool { return !allowed.Includes(host) })
	}
	if g.Secrets != nil {
		kept.Secrets = slices.DeleteFunc(kept.Secrets, func(name string) bool { return !slices.Contains(g.Secrets, name) })
	}
	return kept
}

// check refuses what the server does not have.
func (g grants) check(server computerfs.Options) error {
	kept := g.within(server)
	for _, host := range g.Hosts {
		if !slices.Contains(kept.Hosts, host) {
			return refusal(http.StatusBadRequest, "the host %.200q is not within this server's --allow-host: it has %s",
				host, cmp.Or(strings.Join(server.AllowHosts, ", "), "none"))
		}
	}
	for _, name := range g.Secrets {
		if !slices.Contains(kept.Secrets, name) {
			return refusal(http.StatusBadRequest, "this server has no secret %.200q: it has %s",
				name, cmp.Or(strings.Join(secretNames(server), ", "), "none"))
		}
	}
	return nil
}

// narrow takes from the server's options all but the grants, which have no nil list.
func (g grants) narrow(options *computerfs.Options) {
	withheld := func(name string) bool { return !slices.Contains(g.Secrets, name) }
	options.AllowHosts = g.Hosts
	options.Secrets = slices.DeleteFunc(slices.Clone(options.Secrets), func(secret computerfs.Secret) bool {
		return withheld(secret.Name)
	})
	options.GitCredentials = maps.Clone(options.GitCredentials)
	maps.DeleteFunc(options.GitCredentials, func(host string, _ computerfs.GitCredential) bool {
		return withheld(gitCredentialPrefix + host)
	})
	if withheld(gitSSHKeyName) {
		options.GitSSH = computerfs.GitSSH{}
	}
}

func readGrants(workspace *computerfs.Workspace) (grants, error) {
	var stored grants
	text, err := lowlevel.FS.Setting(workspace.FS(), grantsSetting)
	if err != nil || text == "" {
		return stored, err
	}
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return stored, fmt.Errorf("its grants cannot be read: %w", err)
	}
	return stored, nil
}

func storeGrants(workspace *computerfs.Workspace, wanted grants) error {
	text, err := json.Marshal(wanted)
	if err != nil {
		return err
	}
	return lowlevel.FS.SetSetting(workspace.FS(), grantsSetting, string(text))
}

// applyGrants narrows a workspace that has just been opened with the server's options.
func applyGrants(workspace *computerfs.Workspace, server computerfs.Options) (grants, error) {
	stored, err := readGrants(workspace)
	if err != nil {
		return grants{}, err
	}
	kept := stored.within(server)
	return kept, workspaceWiring.Reconfigure(workspace, kept.narrow)
}

var errGrantsChanged = stopped(http.StatusConflict, "the workspace's grants have changed")

// setGrants answers when nothing runs under the old grants.
func (s *Server) setGrants(c *call) error {
	// Leaving a list out by mistake must not grant all.
	var body struct {
		Hosts   json.RawMessage `json:"hosts"`
		Secrets json.RawMessage `json:"secrets"`
	}
	if err := decode(c, &body); err != nil {
		return err
	}
	var wanted grants
	if json.Unmarshal(body.Hosts, &wanted.Hosts) != nil || json.Unmarshal(body.Secrets, &wanted.Secrets) != nil {
		return refusal(http.StatusBadRequest, `the body needs "hosts" and "secrets": each a list, or null for all`)
	}
	if err := wanted.check(s.config.Options); err != nil {
		return err
	}
	workspace, err := c.open()
	if err != nil {
		return err
	}
	if err := storeGrants(workspace, wanted); err != nil {
		return err
	}
	err = c.postponeCommit()()
	held := c.held
	kept := wanted.within(s.config.Options)
	if !slices.Equal(kept.Hosts, held.grants.Hosts) || !slices.Equal(kept.Secrets, held.grants.Secrets) {
		c.release()
		s.workspaces.shut(held, errGrantsChanged)
	}
	if err != nil {
		return err
	}
	c.WriteHeader(http.StatusNoContent)
	return nil
}
