package ir

// CopyBody returns copies, made for f but not yet among its blocks, of the blocks of from, a function of any module.
// Params stand for from's parameters, and constant, unless nil, gives what stands for each constant.
func (f *Function) CopyBody(from *Function, params []*Value, constant func(*Value) *Value) []*Block {
	values, images := make([]*Value, from.valueCount), make([]*Block, from.blockCount)
	for i, param := range from.Params {
		values[param.ID] = params[i]
	}
	blocks := make([]*Block, len(from.Blocks))
	for i, block := range from.Blocks {
		blocks[i] = f.NewBlock()
		images[block.ID], blocks[i].Instrs = blocks[i], make([]*Value, len(block.Instrs))
		for j, v := range block.Instrs {
			values[v.ID] = f.Copy(v)
			blocks[i].Instrs[j] = values[v.ID]
		}
	}
	for i, block := range blocks {
		for _, succ := range from.Blocks[i].Succs {
			block.Succs = append(block.Succs, images[succ.ID])
		}
		for _, v := range block.Instrs {
			for j, arg := range v.Args {
				if !arg.IsConstant() {
					v.Args[j] = values[arg.ID]
				} else if constant != nil {
					v.Args[j] = constant(arg)
				}
			}
			for j, pred := range v.Incoming() {
				v.Incoming()[j] = images[pred.ID]
			}
		}
	}
	return blocks
}
