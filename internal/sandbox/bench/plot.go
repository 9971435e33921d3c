package main

import (
	"fmt"
	"math"
)

// plot draws costs against the number of Applications as SVG: a panel for each, with both axes logarithmic.
// A dashed line shows what a cost in proportion to size would be.
func plot(sizes []*figures) []byte {
	const width, height, left, right, top, bottom = 290.0, 220.0, 40.0, 40.0, 45.0, 45.0
	panels := []figure{bootstrapTime, floorTime, bootstrapCPU, memoryUsed, restartTime, pushTime}
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" font-family="sans-serif" font-size="12" text-anchor="middle">`+
		"\n<title>Kedge's costs against the number of Applications</title>\n"+`<rect width="100%%" height="100%%" fill="white"/>`+"\n", 3*width, 2*height)
	first, last := sizes[0], sizes[len(sizes)-1]
	span := math.Log(float64(last.apps) / float64(first.apps))
	for i, panel := range panels {
		svg = fmt.Appendf(svg, `<g transform="translate(%g %g)"><text x="%g" y="20" font-weight="bold">%s</text>`+"\n",
			width*float64(i%3), height*float64(i/3), width/2, panel.name)
		svg = fmt.Appendf(svg, `<path d="M%g %gL%g %g" stroke="#999" stroke-dasharray="4 4"/><text x="%g" y="%g" fill="#555">Applications</text>`+"\n",
			left, height-bottom, width-right, top, width/2, height-6)
		base, _ := panel.of(first)
		var points []byte
		for _, f := range sizes {
			value, label := panel.of(f)
			x := left + (width-left-right)*math.Log(float64(f.apps)/float64(first.apps))/span
			y := height - bottom - (height-top-bottom)*math.Log(value/base)/span
			points = fmt.Appendf(points, "%.0f,%.0f ", x, y)
			svg = fmt.Appendf(svg, `<circle cx="%.0f" cy="%.0f" r="4" fill="#0b62a4"/><text x="%.0[1]f" y="%.0[3]f">%s</text><text x="%.0[1]f" y="%[5]g" fill="#555">%d</text>`+"\n",
				x, y, y-10, label, height-22, f.apps)
		}
		svg = fmt.Appendf(svg, `<polyline points="%s" fill="none" stroke="#0b62a4" stroke-width="2"/></g>`+"\n", points)
	}
	return append(svg, "</svg>\n"...)
}
