package gittrust

import (
	"strings"

	"github.com/computerfs/computerfs/internal/pure/gitconfig"
)

// harmlessNames lists, for a section, the settings that are harmless whatever their value: they make git
// run no program, read or write no file of the host's, and send no credential to another place. A
// section with "*" has a subsection. A list of "*" stands for every name.
func harmlessNames(section string) string {
	switch section {
	case "advice", "color", "color.*", "column", "status", "grep", "index", "splitindex", "sparse", "feature",
		"commitgraph", "pack", "repack", "rerere", "stash", "checkout", "apply", "i18n", "versionsort", "pretty",
		"author", "committer", "worktree", "showbranch", "revert", "remotes", "gc.*":
		return "*"
	case "core":
		return "repositoryformatversion filemode bare logallrefupdates ignorecase precomposeunicode symlinks autocrlf " +
			"eol safecrlf quotepath abbrev commentchar commentstring whitespace compression loosecompression " +
			"sparsecheckout sparsecheckoutcone untrackedcache splitindex preloadindex trustctime checkstat ignorestat " +
			"commitgraph multipackindex bigfilethreshold packedgitlimit packedgitwindowsize deltabasecachelimit " +
			"warnambiguousrefs notesref usereplacerefs longpaths fscache hidedotfiles sharedrepository " +
			"fsync fsyncmethod fsyncobjectfiles filesreflocktimeout packedrefstimeout"
	case "user":
		return "name email useconfigonly"
	case "extensions":
		return "objectformat compatobjectformat worktreeconfig partialclone preciousobjects relativeworktrees noop"
	case "remote":
		return "pushdefault"
	case "remote.*":
		return "fetch push mirror tagopt prune prunetags skipdefaultupdate skipfetchall promisor partialclonefilter " +
			"followremotehead gh-resolved"
	case "branch":
		return "autosetupmerge autosetuprebase sort"
	case "branch.*":
		return "merge rebase description vscode-merge-base gh-merge-base"
	case "submodule":
		return "active recurse fetchjobs propagatebranches"
	case "submodule.*":
		return "active branch path ignore shallow fetchrecursesubmodules"
	case "init":
		return "defaultbranch"
	case "add":
		return "ignoreerrors"
	case "am":
		return "keepcr threeway"
	case "blame":
		return "blankboundary coloring date showemail showroot markunblamablelines markignoredlines"
	case "clean":
		return "requireforce"
	case "commit":
		return "cleanup status verbose"
	case "diff":
		return "algorithm autorefreshindex colormoved colormovedws context dirstat ignoresubmodules indentheuristic " +
			"interhunkcontext mnemonicprefix noprefix relative renamelimit renames statgraphwidth submodule " +
			"suppressblankempty wordregex wserrorhighlight"
	case "diff.*":
		return "binary funcname xfuncname wordregex"
	case "fetch":
		return "all prune prunetags parallel output recursesubmodules fsckobjects unpacklimit writecommitgraph " +
			"negotiationalgorithm showforcedupdates"
	case "format":
		return "pretty numbered subjectprefix signoff thread coverletter"
	case "gc":
		return "auto autodetach autopacklimit aggressivedepth aggressivewindow bigpackthreshold cruftpacks packrefs " +
			"pruneexpire reflogexpire reflogexpireunreachable worktreepruneexpire writecommitgraph"
	case "maintenance":
		return "auto autodetach strategy"
	case "http":
		return "postbuffer lowspeedlimit lowspeedtime version"
	case "lfs":
		return "repositoryformatversion"
	case "lfs.*":
		return "access locksverify"
	case "log":
		return "abbrevcommit date decorate diffmerges excludedecoration follow graphcolors mailmap showroot"
	case "merge":
		return "autostash branchdesc conflictstyle defaulttoupstream directoryrenames ff log renamelimit renames " +
			"renormalize stat verbosity"
	case "notes":
		return "displayref mergestrategy rewritemode rewriteref"
	case "protocol":
		return "version"
	case "pull":
		return "ff rebase"
	case "push":
		return "autosetupremote default followtags negotiate recursesubmodules useforceifincludes"
	case "rebase":
		return "abbreviatecommands autosquash autostash backend forkpoint missingcommitscheck stat updaterefs"
	case "receive":
		return "advertisepushoptions autogc denycurrentbranch denydeletecurrent denydeletes denynonfastforwards " +
			"fsckobjects unpacklimit updateserverinfo"
	case "tag":
		return "sort"
	case "transfer":
		return "fsckobjects unpacklimit"
	case "uploadpack":
		return "allowanysha1inwant allowfilter allowreachablesha1inwant allowtipsha1inwant"
	case "options": // of sequencer/opts, which a series of picks keeps
		return "no-commit edit signoff record-origin allow-ff allow-empty allow-empty-message keep-redundant-commits " +
			"drop-redundant-commits mainline strategy-option allow-rerere-auto default-msg-cleanup"
	}
	return ""
}

func isHarmless(setting gitconfig.Setting) bool {
	section, subsection, name := gitconfig.SplitKey(setting.Key)
	if subsection != "" {
		section += ".*"
	}
	for listed := range strings.FieldsSeq(harmlessNames(section)) {
		if listed == name || listed == "*" {
			return true
		}
	}
	on, isBool := gitconfig.ParseBool(setting.Value)
	value := setting.Value
	switch section + "." + name {
	case "remote.*.url", "remote.*.pushurl", "submodule.*.url", "branch.*.remote", "branch.*.pushremote":
		return isPlainURL(value)
	case "submodule.*.update":
		return value == "checkout" || value == "rebase" || value == "merge" || value == "none"
	case "pull.twohead", "pull.octopus", "options.strategy":
		return isBuiltInStrategy(value)
	case "extensions.refstorage":
		return value == "files" || value == "reftable"
	case "core.hookspath":
		return value == "/dev/null"
	case "core.pager":
		return value == "cat" || value == ""
	case "core.editor", "sequence.editor":
		return value == "true" || value == ":"
	case "core.fsmonitor", "commit.gpgsign", "tag.gpgsign", "push.gpgsign", "log.showsignature":
		return isBool && !on && !setting.Bare
	}
	return false
}

// isPlainURL reports whether git reaches an address by itself. For another scheme it runs a helper
// of that name, and ext:: runs any program.
func isPlainURL(url string) bool {
	if strings.HasPrefix(url, "-") {
		return false
	}
	scheme, rest, found := strings.Cut(url, ":")
	switch {
	case !found || strings.ContainsAny(scheme, "/["):
		return true
	case strings.HasPrefix(rest, "//"):
		return !strings.HasPrefix(rest, "//-") &&
			(scheme == "https" || scheme == "http" || scheme == "ssh" || scheme == "git" || scheme == "file")
	}
	return !strings.HasPrefix(rest, ":")
}

// isBuiltInStrategy reports whether git has a merge strategy. Any other is the name of a program.
func isBuiltInStrategy(name string) bool {
	switch name {
	case "", "ort", "recursive", "resolve", "octopus", "ours", "subtree":
		return true
	}
	return false
}

func isInclude(key string) bool {
	section, _, name := gitconfig.SplitKey(key)
	return name == "path" && (section == "include" || section == "includeif")
}
