package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/strictjson"
)

// decode reads a call's arguments. One that is not required may be left out, though the schema lists it.
func decode[A any](encoded json.RawMessage, parameters []parameter, arguments *A) error {
	if len(encoded) == 0 {
		encoded = json.RawMessage("{}")
	}
	encoded, err := normaliseObject(encoded, parameters)
	if err != nil {
		return err
	}
	return strictjson.Decode(encoded, arguments)
}

var errNotObject = errors.New("they must be a JSON object")

func normaliseObject(encoded json.RawMessage, parameters []parameter) (json.RawMessage, error) {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &given); err != nil {
		return nil, errNotObject
	}
	for _, p := range parameters {
		value := given[p.name]
		if value == nil || string(value) == "null" {
			if p.required {
				return nil, fmt.Errorf("%s is missing", p.name)
			}
			continue
		}
		var err error
		if given[p.name], err = normalise(value, p); err != nil {
			return nil, err
		}
	}
	return json.Marshal(given)
}

// normalise takes the other forms in which clients send a value: any as the text of its JSON, and a
// whole number with a fraction or an exponent. What fits no form is left for the decoder to name.
func normalise(value json.RawMessage, p parameter) (json.RawMessage, error) {
	if p.kind == "string" {
		return value, nil
	}
	var text string
	if json.Unmarshal(value, &text) == nil {
		text = strings.TrimSpace(text)
		if text == "" {
			return json.RawMessage("null"), nil
		}
		if p.kind == "boolean" {
			text = strings.ToLower(text)
		}
		if json.Valid([]byte(text)) {
			value = json.RawMessage(text)
		}
	}
	if p.kind == "integer" {
		const largestExact = 1 << 53
		number, err := strconv.ParseFloat(string(value), 64)
		if err == nil && number == math.Trunc(number) && math.Abs(number) <= largestExact {
			return strconv.AppendInt(nil, int64(number), 10), nil
		}
	}
	if p.items != nil {
		return normaliseList(value, p)
	}
	return value, nil
}

func normaliseList(value json.RawMessage, p parameter) (json.RawMessage, error) {
	var items []json.RawMessage
	if err := json.Unmarshal(value, &items); err != nil {
		return nil, fmt.Errorf("%s must be a list", p.name)
	}
	for i := range items {
		var err error
		items[i], err = normaliseObject(items[i], p.items)
		if errors.Is(err, errNotObject) {
			return nil, fmt.Errorf("%s must be a list of objects", p.name)
		}
		if err != nil {
			return nil, fmt.Errorf("in item %d of %s, %w", i+1, p.name, err)
		}
	}
	return json.Marshal(items)
}
