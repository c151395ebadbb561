package doctest

import (
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
)

// A page is what matters here of a Markdown file.
type page struct {
	name    string
	blocks  []block
	links   []string
	anchors []string
}

type block struct {
	language, text string
	line           int // of the text's start
}

var (
	fencePattern   = regexp.MustCompile("^( *)(```+|~~~+) *(\\w*)")
	headingPattern = regexp.MustCompile(`^#+ +(.*)`)
	codePattern    = regexp.MustCompile("`[^`]*`")
	linkPattern    = regexp.MustCompile(`\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)|\b(?:src|href)="([^"]+)`)
	notInAnchor    = regexp.MustCompile(`[^\pL\pN _-]`)
)

func parsePage(name, text string) page {
	p := page{name: name}
	var indent, fence string
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		opening := fencePattern.FindStringSubmatch(line)
		switch {
		case fence != "" && strings.TrimSpace(line) == fence:
			fence = ""
		case fence != "":
			p.blocks[len(p.blocks)-1].text += strings.TrimPrefix(line, indent) + "\n"
		case opening != nil:
			indent, fence = opening[1], opening[2]
			p.blocks = append(p.blocks, block{language: opening[3], line: i + 2})
		default:
			p.prose(line)
		}
	}
	return p
}

func (p *page) prose(line string) {
	if heading := headingPattern.FindStringSubmatch(line); heading != nil {
		base := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		anchor := base
		for n := 1; slices.Contains(p.anchors, anchor); n++ {
			anchor = base + "-" + strconv.Itoa(n)
		}
		p.anchors = append(p.anchors, anchor)
	}
	for _, link := range linkPattern.FindAllStringSubmatch(codePattern.ReplaceAllString(line, ""), -1) {
		p.links = append(p.links, strings.Join(link[1:], ""))
	}
}

func readPages(dir apptest.Dir) []page {
	var pages []page
	for _, name := range dir.Files() {
		if path.Ext(name) == ".md" && !strings.Contains(name, "testdata/") {
			pages = append(pages, parsePage(name, dir.Read(name)))
		}
	}
	return pages
}

func brokenLinks(dir apptest.Dir) []string {
	var broken []string
	pages := readPages(dir)
	for _, p := range pages {
		for _, link := range p.links {
			u, err := url.Parse(link)
			if err != nil || u.Scheme == "" && !resolves(dir, pages, p, u) {
				broken = append(broken, p.name+": "+link)
			}
		}
	}
	return broken
}

func resolves(dir apptest.Dir, pages []page, from page, link *url.URL) bool {
	target := from.name
	if link.Path != "" {
		target = path.Join(path.Dir(from.name), link.Path)
	}
	if i := slices.IndexFunc(pages, func(p page) bool { return p.name == target }); i >= 0 {
		return link.Fragment == "" || slices.Contains(pages[i].anchors, link.Fragment)
	}
	_, err := os.Stat(dir.Join(target))
	return err == nil
}

func TestLinks(t *testing.T) {
	checkout := apptest.Checkout(t)
	require.NotEmpty(t, readPages(checkout))
	assert.Empty(t, brokenLinks(checkout))
}

func TestBrokenLinksAreFound(t *testing.T) {
	dir := apptest.Empty(t)
	dir.Write("README.md", "[a](docs/a.md#the-rtopen-call) [b](docs/a.md#other) ![c](gone.png) [d](docs) `f[T](x)`\n")
	dir.Write("docs/a.md", "## The `rt.Open` call\n[a](../README.md) [b](README.md) [c](https://example.com)\n```\n# other\n```\n")
	assert.Equal(t, []string{"README.md: docs/a.md#other", "README.md: gone.png", "docs/a.md: README.md"}, brokenLinks(dir))
}
