package extract

// Version rises whenever a file that is read again may give other text or passages.
const Version = 3

// Unread tells which parts of an accepted file are missing from its text.
type Unread struct {
	Pages    []int `json:"pages,omitempty" doc:"Pages of a PDF that have no readable text, such as scans"`
	Pictures int   `json:"pictures,omitempty" doc:"Pictures; only their descriptions are read"`
	Objects  int   `json:"objects,omitempty" doc:"Embedded files, charts and frames"`
	Comments int   `json:"comments,omitempty" doc:"Comments in the margin of a Word document"`
}

// IsZero reports that the whole file was read.
func (u Unread) IsZero() bool { return len(u.Pages)+u.Pictures+u.Objects+u.Comments == 0 }
