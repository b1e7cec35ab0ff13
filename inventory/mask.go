package inventory

import (
	"slices"

	"gplay/internal/secret"
	"gplay/internal/value"
	"gplay/internal/xslices"
)

// MaskSecrets makes Layers and GroupLayers hide each value that comes from a
// file vaulted as a whole, but for booleans and small numbers, and call onMask for
// it. It is for an inventory that is only shown, and must come before any other use.
func (inv *Inventory) MaskSecrets(onMask func()) { inv.onMask = onMask }

func (inv *Inventory) masked(layers []Layer) []Layer {
	if inv.onMask == nil {
		return layers
	}
	layers = slices.Clone(layers)
	for i, layer := range layers {
		layers[i].Vars = inv.maskMap(layer.Vars, false)
	}
	return layers
}

func (inv *Inventory) maskMap(vars *value.Map, isSecret bool) *value.Map {
	masked := vars.Clone()
	for name, v := range vars.All() {
		masked.Set(name, inv.mask(v, isSecret || vars.PosOf(name).Secret()))
	}
	return masked
}

func (inv *Inventory) mask(v any, isSecret bool) any {
	if inner, isMap := v.(*value.Map); isMap {
		return inv.maskMap(inner, isSecret)
	}
	if items, isList := value.AsSlice(v); isList {
		return value.NewList(xslices.Map(items, func(item any) any { return inv.mask(item, isSecret) })...)
	}
	if !isSecret {
		return inv.maskOpened(v)
	}
	switch v := v.(type) {
	case nil, bool, *value.Vaulted:
		return v
	case int:
		if v <= maxPort {
			return v
		}
	}
	inv.onMask()
	return secret.Stars
}

func (inv *Inventory) maskOpened(v any) any {
	text, isText := value.AsText(v)
	if !isText || inv.options.MaskOpened == nil {
		return v
	}
	if masked := inv.options.MaskOpened(text); masked != text {
		inv.onMask()
		return masked
	}
	return v
}
