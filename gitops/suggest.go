package gitops

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// What git charges for each slip of the fingers. A swap of two neighbours is free.
const (
	costWrong, costMissing, costExtra = 2, 1, 3
	// Names that cost tooDifferent or more are not suggested.
	tooDifferent = 6
)

// suggest prints the subcommands that a mistyped name is closest to.
func suggest(git *repo.Session, typed string) {
	if git.Config().Get("help.autoCorrect") == "never" {
		return
	}
	var closest []string
	least := tooDifferent - 1
	for _, subcommand := range subcommands() {
		if len(typed) > len(subcommand.Name)+tooDifferent {
			continue
		}
		if cost := typingCost(typed, subcommand.Name); cost < least {
			closest, least = []string{subcommand.Name}, cost
		} else if cost == least {
			closest = append(closest, subcommand.Name)
		}
	}
	slices.Sort(closest)
	if len(closest) == 1 {
		git.Refuse("help.autoCorrect", "false", "prompt", "show") // any other value would run it
		git.Notef("\nThe most similar command is\n\t%s", closest[0])
	} else if len(closest) > 1 {
		git.Notef("\nThe most similar commands are\n\t%s", strings.Join(closest, "\n\t"))
	}
}

// typingCost is the Damerau-Levenshtein distance, with git's weights.
func typingCost(typed, name string) int {
	costs := make([][]int, len(typed)+1)
	for i := range costs {
		costs[i] = make([]int, len(name)+1)
		for j := range costs[i] {
			cost := i*costExtra + j*costMissing
			if i > 0 && j > 0 {
				cost = min(costs[i-1][j-1]+costWrong, costs[i-1][j]+costExtra, costs[i][j-1]+costMissing)
				if typed[i-1] == name[j-1] {
					cost = min(cost, costs[i-1][j-1])
				}
			}
			if i > 1 && j > 1 && typed[i-2] == name[j-1] && typed[i-1] == name[j-2] {
				cost = min(cost, costs[i-2][j-2])
			}
			costs[i][j] = cost
		}
	}
	return costs[len(typed)][len(name)]
}
