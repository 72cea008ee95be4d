package filetype

import (
	"bytes"
	"strings"
)

const zipMember = "PK\x03\x04"

// officeKind recognises the documents that are zip archives, by their first members.
func officeKind(data []byte) (description, mime string) {
	const headerSize, membersToSee = 30, 16
	packaged := false // A member has shown it to be Office Open XML.
	for i := 0; i < membersToSee && len(data) >= headerSize && bytes.HasPrefix(data, []byte(zipMember)); i++ {
		nameEnd := min(headerSize+int(little.Uint16(data[26:])), len(data))
		name, rest := string(data[headerSize:nameEnd]), data[nameEnd:]
		folder, _, _ := strings.Cut(name, "/")
		switch {
		case i == 0 && name == "mimetype":
			return labelledKind(string(rest[:min(len(rest), int(little.Uint16(data[18:])))]))
		case name == "[Content_Types].xml" || folder == "_rels" || folder == "docProps" || folder == "customXml":
			packaged = true
		case folder == "word":
			return "Microsoft Word 2007+", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
		case folder == "xl":
			return "Microsoft Excel 2007+", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
		case folder == "ppt":
			return "Microsoft PowerPoint 2007+", "application/vnd.openxmlformats-officedocument.presentationml.presentation"
		case !packaged:
			return "", ""
		}
		data = rest[max(bytes.Index(rest, []byte(zipMember)), 0):]
	}
	return "", ""
}

// labelledKind describes an archive whose first member holds its MIME type.
func labelledKind(label string) (description, mime string) {
	if label == "application/epub+zip" {
		return "EPUB document", label
	}
	kinds := map[string]string{"text": "Text", "spreadsheet": "Spreadsheet", "presentation": "Presentation", "graphics": "Drawing"}
	if kind, ok := strings.CutPrefix(label, "application/vnd.oasis.opendocument."); ok && kinds[kind] != "" {
		return "OpenDocument " + kinds[kind], label
	}
	return "", ""
}
