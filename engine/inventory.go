package engine

import (
	"context"

	"gplay/inventory"
)

// LoadInventory returns the inventory that a run with these options would start
// with. The faults of its sources are a *LoadError.
func LoadInventory(ctx context.Context, options Options) (*inventory.Inventory, error) {
	p, inventoryErr, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := loadError(inventoryErr); err != nil {
		return nil, err
	}
	return p.inventory, nil
}
