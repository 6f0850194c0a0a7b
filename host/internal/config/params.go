package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// paramText gives a scalar exactly as typed, and a list or mapping as JSON.
func (d *decoder) paramText(node *yaml.Node, key string) (string, error) {
	if node.Kind != yaml.ScalarNode {
		var out bytes.Buffer
		err := d.writeJSON(&out, node, key)
		return out.String(), err
	}
	if !utf8.ValidString(node.Value) {
		return "", d.fault(node, key, errors.New("must be UTF-8 text"))
	}
	return node.Value, nil
}

// writeJSON keeps the order of keys and the spelling of numbers. One that JSON lacks, like 010, is a string.
func (d *decoder) writeJSON(out *bytes.Buffer, node *yaml.Node, key string) error {
	comma := ""
	writeItem := func(name, item *yaml.Node) error {
		out.WriteString(comma)
		comma = ","
		if name != nil {
			writeString(out, name.Value)
			out.WriteByte(':')
		}
		return d.visit(item, key, func(item *yaml.Node) error { return d.writeJSON(out, item, key) })
	}
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.MappingNode:
		out.WriteByte('{')
		defer out.WriteByte('}')
		return d.entries(node, key, writeItem)
	case node.Kind == yaml.SequenceNode:
		out.WriteByte('[')
		defer out.WriteByte(']')
		for _, item := range node.Content {
			if err := writeItem(nil, item); err != nil {
				return err
			}
		}
	case tag == "!!null":
		out.WriteString("null")
	case (tag == "!!bool" || tag == "!!int" || tag == "!!float") && json.Valid([]byte(strings.ToLower(node.Value))):
		out.WriteString(strings.ToLower(node.Value))
	default:
		writeString(out, node.Value)
	}
	return nil
}

func writeString(out *bytes.Buffer, text string) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes, and a Buffer always takes it.
	out.Truncate(out.Len() - len("\n"))
}
