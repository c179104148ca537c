package pages

import (
	"fmt"
	"strings"

	"github.com/boombuler/barcode/qr"
)

// qrPath draws text's QR code as an SVG path, one unit to a module, and gives the length of its side.
func qrPath(text string) (outline string, side int, err error) {
	code, err := qr.Encode(text, qr.M, qr.Auto)
	if err != nil {
		return "", 0, fmt.Errorf("draw a QR code: %w", err)
	}
	var dark strings.Builder
	side = code.Bounds().Dx()
	for i := range side * side {
		if red, _, _, _ := code.At(i%side, i/side).RGBA(); red == 0 {
			fmt.Fprintf(&dark, "M%d %dh1v1h-1z", i%side, i/side)
		}
	}
	return dark.String(), side, nil
}
