package repository

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/gitconfig"
)

// CopiedSettings returns the config that an import gives a checkout's copy of a host's repository, and
// one with the settings that make up for the credentials which it leaves out. That is nil if there are none.
func (r *Repository) CopiedSettings() (copied, credentials []byte, err error) {
	configWith := func(secrets bool) ([]byte, error) {
		creation := Creation{Source: r, InCheckout: true, FromHost: true, Wanted: func(string) bool { return secrets }}
		if err := creation.addConfig(); err != nil || len(creation.Entries) == 0 {
			return nil, err
		}
		return creation.Entries[0].Data, nil
	}
	whole, err := configWith(true)
	if err != nil {
		return nil, nil, err
	}
	settings, err := gitconfig.Parse(whole, "config")
	if err != nil {
		return nil, nil, err
	}
	var lost []gitconfig.Setting
	for _, setting := range settings {
		kept, cleaned := withoutCredentials([]gitconfig.Setting{setting})
		isRemote := strings.HasPrefix(setting.Key, "remote.") && strings.HasSuffix(setting.Key, "url")
		switch {
		case cleaned == nil:
		case isRemote && len(kept) > 0: // a second value would be a second address to push to
			lost = append(lost, gitconfig.Setting{Key: "url." + setting.Value + ".insteadof", Value: kept[0].Value})
		default:
			lost = append(lost, setting)
		}
	}
	copied, err = configWith(false)
	if err != nil || lost == nil {
		return copied, nil, err
	}
	credentials, err = encodeSettings(lost)
	return copied, credentials, err
}

// FollowSettings returns a config in which each key that differs between was and is has its values in is.
func FollowSettings(config, was, is []byte) ([]byte, error) {
	var keys []string
	var values [3]map[string][]string
	for i, text := range [][]byte{config, was, is} {
		settings, err := gitconfig.Parse(text, "config")
		if err != nil {
			return nil, err
		}
		values[i] = map[string][]string{}
		for _, setting := range settings {
			if setting.Bare {
				setting.Value = "true"
			}
			keys = append(keys, setting.Key)
			values[i][setting.Key] = append(values[i][setting.Key], setting.Value)
		}
	}
	own, old, current := values[0], values[1], values[2]
	file, err := gitconfig.NewFile(config, "config")
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if slices.Equal(old[key], current[key]) || slices.Equal(own[key], current[key]) {
			continue
		}
		own[key] = current[key]
		file.Unset(key, nil)
		for _, value := range current[key] {
			file.Add(key, value)
		}
	}
	return file.Bytes()
}
