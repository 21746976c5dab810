package tools

import (
	"strings"

	"github.com/computerfs/computerfs/internal/pure/capture"
)

// The fields that any structured answer may have.
const (
	noteField  = "note"
	errorField = "error"
)

// fields is a structured answer, or an object in one.
type fields = map[string]any

// answer is what a tool has found or done. It goes out twice: as text, and as fields. Some clients
// show a model only the fields, so those must say all that the text does.
type answer struct {
	// body is the text of what the fields hold, and notes what follows it.
	body  string
	notes []string
	// changes is the last of the text. The fields hold it too.
	changes string
	fields  fields
	failed  bool

	image    []byte
	mimeType string
}

// note adds a sentence for the model, unless it is empty.
func (a *answer) note(sentence string) {
	if sentence != "" {
		a.notes = append(a.notes, sentence)
	}
}

func (a *answer) output() Output {
	text := a.body
	for _, note := range a.notes {
		text = endLine(text) + "[" + note + "]\n"
	}
	if a.changes != "" {
		text = endLine(text) + a.changes
	}
	output := Output{Text: fit(text), IsError: a.failed, Image: a.image, MIMEType: a.mimeType}
	if a.image != nil { // such a client would drop the image
		return output
	}
	output.Structured = fields{}
	for name, value := range a.fields {
		if text, isText := value.(string); isText {
			value = fit(text)
		}
		output.Structured[name] = value
	}
	if len(a.notes) > 0 {
		output.Structured[noteField] = fit(strings.Join(a.notes, " "))
	}
	return output
}

func failure(text string) Output {
	text = fit(text)
	return Output{Text: text, Structured: fields{errorField: text}, IsError: true}
}

// AddNote adds a sentence for the model to both forms of an answer.
func (o *Output) AddNote(sentence string) {
	o.Text = endLine(o.Text) + "[" + sentence + "]\n"
	if o.Structured != nil {
		earlier, _ := o.Structured[noteField].(string)
		o.Structured[noteField] = strings.TrimSpace(earlier + " " + sentence)
	}
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// fit makes text fit for a model, which may lengthen it, and holds it to maxText.
func fit(text string) string {
	kept := capture.New(maxText)
	_, _ = kept.Write([]byte(visible(text)))
	return kept.String()
}
