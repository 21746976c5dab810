package repo

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// TemplateOption returns --template, for a subcommand that calls [Session.Create].
func (s *Session) TemplateOption() command.Option {
	return command.Func("--template=DIR", func(dir string) error {
		if dir != "" {
			dir = s.RealPath(dir)
		}
		s.Setenv("GIT_TEMPLATE_DIR", dir)
		return nil
	}, "copy the files of DIR into the new git directory")
}

// applyTemplate gives a git directory those files of the template that it lacks.
func (s *Session) applyTemplate(gitDir string) error {
	dir, named := s.Shell.LookupEnv("GIT_TEMPLATE_DIR")
	if setting, ok := s.Config().Lookup("init.templateDir"); ok && !named {
		dir, named = s.ExpandHome(setting.Value), true
	}
	if !named {
		return s.applyUsualTemplate(gitDir)
	}
	if dir == "" {
		return nil
	}
	if attr, err := s.FS.Stat(dir); err != nil || !attr.Mode.IsDir() {
		s.Notef("warning: templates not found in %s", dir)
		return nil
	}
	return s.copyTemplate(s.RealPath(dir), gitDir, gitDir)
}

func (s *Session) applyUsualTemplate(gitDir string) error {
	for _, dir := range [...]string{"branches", "hooks", "info"} {
		if err := s.FS.MkdirAll(gitDir+"/"+dir, 0o777); err != nil {
			return err
		}
	}
	for name, content := range map[string]string{
		"description":  "Unnamed repository; edit this file 'description' to name the repository.\n",
		"info/exclude": "# Patterns here are ignored as those in .gitignore are, in this repository alone.\n",
	} {
		if err := s.writeIfMissing(gitDir+"/"+name, content); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) writeIfMissing(name, content string) error {
	if s.Exists(name) {
		return nil
	}
	return s.FS.WriteFile(name, []byte(content), 0o666)
}

// copyTemplate leaves out hidden files, as git does, and gitDir itself, which may be in the template.
func (s *Session) copyTemplate(from, to, gitDir string) error {
	entries, err := s.FS.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := from+"/"+entry.Name, to+"/"+entry.Name
		switch {
		case strings.HasPrefix(entry.Name, "."), source == gitDir:
		case entry.Mode.IsDir():
			if err = s.FS.MkdirAll(target, 0o777); err == nil {
				err = s.copyTemplate(source, target, gitDir)
			}
		case !s.Exists(target):
			err = s.copyTemplateFile(source, target, entry.Mode)
		}
		if err != nil {
			return command.Errorf("cannot copy '%s' to '%s': %w", source, target, err)
		}
	}
	return nil
}

func (s *Session) copyTemplateFile(source, target string, mode sqlfs.Mode) error {
	if mode.IsSymlink() {
		link, err := s.FS.Readlink(source)
		if err != nil {
			return err
		}
		return s.FS.Symlink(link, target)
	}
	if !mode.IsRegular() {
		s.Notef("error: ignoring template %s", source)
		return nil
	}
	content, err := s.FS.ReadFile(source)
	if err != nil {
		return err
	}
	if mode&0o111 != 0 {
		return s.FS.WriteFile(target, content, 0o777)
	}
	return s.FS.WriteFile(target, content, 0o666)
}
