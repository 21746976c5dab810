package flags

import "testing"

func TestValuesAreParsedOrRefused(t *testing.T) {
	for _, row := range []struct {
		value interface {
			Set(string) error
			String() string
		}
		text, want string
	}{
		{new(Size), "1.5gb", "1500000000"}, {new(Size), "32MiB", "32MiB"}, {new(Size), "400", "400"}, {new(Size), "0", ""},
		{new(Size), "lots", ""}, {new(Count), "7", "7"}, {new(Count), "-1", ""},
		{new(Duration), "90s", "1m30s"}, {new(Duration), "5", ""}, {new(Duration), "-1s", ""},
	} {
		if err := row.value.Set(row.text); (err != nil) != (row.want == "") || err == nil && row.value.String() != row.want {
			t.Errorf("%s gave %s, %v", row.text, row.value, err)
		}
	}
}
