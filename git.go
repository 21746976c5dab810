package computerfs

import "errors"

// Identity is who makes a git commit.
type Identity struct{ Name, Email string }

const (
	gitNameSetting  = "git.name"
	gitEmailSetting = "git.email"
)

// SetGitIdentity stores the workspace's default identity. An empty field is left as it is.
func (w *Workspace) SetGitIdentity(identity Identity) (err error) {
	for setting, value := range map[string]string{gitNameSetting: identity.Name, gitEmailSetting: identity.Email} {
		if value != "" {
			err = errors.Join(err, w.SetSetting(setting, value))
		}
	}
	return err
}
