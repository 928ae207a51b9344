package classfile

// PoolEnd returns the offset just past the constant pool.
func (f *File) PoolEnd() int {
	const flagsThisAndSuper = 6
	return int(f.interfaces) - flagsThisAndSuper
}
