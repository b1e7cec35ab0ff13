package fileops

import (
	"context"
	_ "embed"
	"regexp"
	"strconv"

	"gplay/modules"
	"gplay/modules/internal/kit"
)

var attributeFlags = regexp.MustCompile(`^[-+=]?[aAcCdDeFijmPsStTux]*$`)

//go:embed labels.sh
var labelScript string

// Label gives paths the options' SELinux context and chattr flags, and reports
// whether any lacked them. It costs a round trip only if some are asked for.
func (o *Options) Label(ctx context.Context, t *modules.Task, paths ...string) (bool, error) {
	if o.SEUser+o.SERole+o.SEType+o.SELevel+o.Attributes == "" || len(paths) == 0 {
		return false, nil
	}
	args := []string{strconv.FormatBool(t.Check), o.SEUser, o.SERole, o.SEType, o.SELevel, o.Attributes}
	args = append(args, kit.Map(paths, kit.Operand)...)
	out, err := kit.Pick(t.Check, kit.Ask, kit.Act)(ctx, t.Host, kit.Compact(labelScript), args...)
	return err == nil && len(out) > 0, err
}
