package ir

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

// This file is the table of SPIR-V's own operations, those of extensions included. An instruction that has no row is
// structure (a type, a variable, a branch, a call, a load or an address), or is refused.

// The signatures that several rows share.
var (
	unaryBits   = Signature{Bits, TheType, takes{TheType}}
	binaryBits  = Signature{Bits, TheType, takes{TheType, TheType}}
	shiftedBits = Signature{Bits, TheType, takes{TheType, BitLanes}}
	logic       = Signature{Booleans, TheType, takes{TheType, TheType}}
	ofIntegers  = Signature{Integers, TheType, takes{TheType, TheType, TheType}}
	ofFloats    = Signature{Floats, TheType, takes{TheType, TheType, TheType}}
	inTwoParts  = Signature{Integers, APair, takes{TheType, TheType}}
	bitField    = Signature{Integers, TheType, takes{TheType, AnInteger, AnInteger}}
	dotProduct  = Signature{Integers, AnInteger, takes{TheType, TheType}}
	dotAndSum   = Signature{Integers, TheScalar, takes{SomeIntegers, SomeIntegers, TheScalar}}

	integerTest = Signature{BitsOrPointers, BoolLanes, takes{TheType, TheType}}
	pointerTest = Signature{Pointers, BoolLanes, takes{TheType, TheType}}
	floatTest   = Signature{Floats, BoolLanes, takes{TheType, TheType}}

	floatToInteger = Signature{Floats, BitLanes, takes{TheType}}
	integerToFloat = Signature{Bits, FloatLanes, takes{TheType}}
	resizing       = Signature{Bits, BitLanes, takes{TheType}}
	spaceChange    = Signature{Pointers, PointerLanes, takes{TheType}}

	barrier       = Signature{Anything, Nothing, takes{AWord, AWord, AWord}}
	integerAtomic = Signature{Integers, TheScalar, takes{AWritable, AWord, AWord, TheScalar}}
	floatAtomic   = Signature{Floats, TheScalar, takes{AWritable, AWord, AWord, TheScalar}}
	exchangeIf    = Signature{Integers, TheScalar, takes{AWritable, AWord, AWord, AWord, TheScalar, TheScalar}}

	vote         = Signature{Anything, ABool, takes{AWord, ABool}}
	fromLane     = Signature{BitsOrFloats, TheType, takes{AWord, TheType, AnInteger, AnInteger}}
	integerGroup = Signature{Integers, TheType, takes{AWord, AWord, TheType, AnInteger}}
	floatGroup   = Signature{Floats, TheType, takes{AWord, AWord, TheType, AnInteger}}
	logicGroup   = Signature{Booleans, TheType, takes{AWord, AWord, TheType, AnInteger}}

	// A block is given by its element's size, its width, height and count; the memory around it by its width, height and pitch.
	blockLoad = Signature{Anything, Nothing, takes{AWord, AWord, AWord, AWord, APointer, AnInteger, AnInteger, AnInteger, SomeIntegers, AWritable}}

	matrixProduct = Signature{Anything, AMatrix, takes{AMatrix, AMatrix, AMatrix}}
	fixedPoint    = Signature{Bits, AnIndex, takes{TheScalar}}
	mixedDot      = Signature{Floats, TheScalar, takes{SomeNumbers, SomeNumbers, TheScalar}}

	blockQuery   = Signature{Anything, AWord, takes{AFunction, ABlockLiteral, AnInteger, AnInteger}}
	ndrangeQuery = Signature{Anything, AWord, takes{AnyValue, AFunction, ABlockLiteral, AnInteger, AnInteger}}
)

// The sets of effects and traits that several rows share.
const (
	synchronizes = Reads | Writes | Convergent
	arithmetic   = Lanewise | OnMatrices
	converts     = Lanewise | OnMatrices | NamesResult
)

var coreOperations = [...]*Operation{
	// Arithmetic.
	spv.OpIAdd:                     {Types: &binaryBits, Is: OpAdd, Traits: arithmetic},
	spv.OpISub:                     {Types: &binaryBits, Is: OpSub, Traits: arithmetic},
	spv.OpIMul:                     {Types: &binaryBits, Is: OpMul, Traits: arithmetic},
	spv.OpUDiv:                     {Types: &binaryBits, Is: OpUDiv, Traits: arithmetic},
	spv.OpSDiv:                     {Types: &binaryBits, Is: OpSDiv, Traits: arithmetic},
	spv.OpUMod:                     {Types: &binaryBits, Is: OpURem, Traits: Lanewise},
	spv.OpSRem:                     {Types: &binaryBits, Is: OpSRem, Traits: Lanewise},
	spv.OpFAdd:                     {Types: &ofFloats, Is: OpFAdd, Traits: arithmetic},
	spv.OpFSub:                     {Types: &ofFloats, Is: OpFSub, Traits: arithmetic},
	spv.OpFMul:                     {Types: &ofFloats, Is: OpFMul, Traits: arithmetic},
	spv.OpFDiv:                     {Types: &ofFloats, Is: OpFDiv, Traits: arithmetic},
	spv.OpFRem:                     {Types: &ofFloats, Is: OpFRem, Traits: Lanewise},
	spv.OpFNegate:                  {Types: &ofFloats, Is: OpFNeg, Traits: arithmetic},
	spv.OpSNegate:                  {Types: &unaryBits, Traits: arithmetic | Normalized},
	spv.OpFmaKHR:                   {Types: &ofFloats, Traits: Lanewise | Normalized},
	spv.OpSMod:                     {Types: &ofIntegers, Traits: Lanewise | Derived},
	spv.OpFMod:                     {Types: &ofFloats, Traits: Lanewise | Derived},
	spv.OpVectorTimesScalar:        {Types: &Signature{Floats, TheVector, takes{TheVector, ALane}}, Traits: Derived},
	spv.OpMatrixTimesScalar:        {Types: &Signature{Numbers, AMatrix, takes{AMatrix, TheScalar}}},
	spv.OpIAddCarry:                {Types: &inTwoParts, Traits: Derived},
	spv.OpISubBorrow:               {Types: &inTwoParts, Traits: Derived},
	spv.OpUMulExtended:             {Types: &inTwoParts, Traits: Derived},
	spv.OpSMulExtended:             {Types: &inTwoParts, Traits: Derived},
	spv.OpDot:                      {Types: &Signature{Floats, ALane, takes{TheVector, TheVector}}},
	spv.OpSDot:                     {Types: &dotProduct, Traits: NamesResult | DotProduct},
	spv.OpUDot:                     {Types: &dotProduct, Traits: NamesResult | DotProduct},
	spv.OpSUDot:                    {Types: &dotProduct, Traits: NamesResult | DotProduct},
	spv.OpSDotAccSat:               {Types: &dotAndSum, Traits: NamesResult | DotProduct},
	spv.OpUDotAccSat:               {Types: &dotAndSum, Traits: NamesResult | DotProduct},
	spv.OpSUDotAccSat:              {Types: &dotAndSum, Traits: NamesResult | DotProduct},
	spv.OpUCountLeadingZerosINTEL:  {Types: &ofIntegers, Traits: Lanewise},
	spv.OpUCountTrailingZerosINTEL: {Types: &ofIntegers, Traits: Lanewise},
	spv.OpAbsISubINTEL:             {Types: &ofIntegers, Traits: Lanewise},
	spv.OpAbsUSubINTEL:             {Types: &ofIntegers, Traits: Lanewise},
	spv.OpIAddSatINTEL:             {Types: &ofIntegers, Traits: Lanewise},
	spv.OpUAddSatINTEL:             {Types: &ofIntegers, Traits: Lanewise},
	spv.OpIAverageINTEL:            {Types: &ofIntegers, Traits: Lanewise},
	spv.OpUAverageINTEL:            {Types: &ofIntegers, Traits: Lanewise},
	spv.OpIAverageRoundedINTEL:     {Types: &ofIntegers, Traits: Lanewise},
	spv.OpUAverageRoundedINTEL:     {Types: &ofIntegers, Traits: Lanewise},
	spv.OpISubSatINTEL:             {Types: &ofIntegers, Traits: Lanewise},
	spv.OpUSubSatINTEL:             {Types: &ofIntegers, Traits: Lanewise},
	spv.OpIMul32x16INTEL:           {Types: &Signature{Integers, TheType, takes{TheType, IntLanes}}, Traits: Lanewise},
	spv.OpUMul32x16INTEL:           {Types: &Signature{Integers, TheType, takes{TheType, IntLanes}}, Traits: Lanewise},
	spv.OpFSigmoidINTEL:            {Types: &ofFloats, Traits: Lanewise},
	spv.OpComplexFMulINTEL:         {Types: &Signature{Floats, TheVector, takes{TheVector, TheVector}}},
	spv.OpComplexFDivINTEL:         {Types: &Signature{Floats, TheVector, takes{TheVector, TheVector}}},
	spv.OpFDot2MixAcc32VALVE:       {Types: &mixedDot},
	spv.OpFDot2MixAcc16VALVE:       {Types: &mixedDot},
	spv.OpFixedSqrtALTERA:          {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedRecipALTERA:         {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedRsqrtALTERA:         {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedSinALTERA:           {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedCosALTERA:           {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedSinCosALTERA:        {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedSinPiALTERA:         {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedCosPiALTERA:         {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedSinCosPiALTERA:      {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedLogALTERA:           {Types: &fixedPoint, Traits: NamesResult},
	spv.OpFixedExpALTERA:           {Types: &fixedPoint, Traits: NamesResult},

	// Bits.
	spv.OpBitwiseAnd:           {Types: &binaryBits, Is: OpAnd, Traits: Lanewise},
	spv.OpBitwiseOr:            {Types: &binaryBits, Is: OpOr, Traits: Lanewise},
	spv.OpBitwiseXor:           {Types: &binaryBits, Is: OpXor, Traits: Lanewise},
	spv.OpShiftLeftLogical:     {Types: &shiftedBits, Is: OpShl, Traits: Lanewise},
	spv.OpShiftRightLogical:    {Types: &shiftedBits, Is: OpLShr, Traits: Lanewise},
	spv.OpShiftRightArithmetic: {Types: &shiftedBits, Is: OpAShr, Traits: Lanewise},
	spv.OpNot:                  {Types: &unaryBits, Traits: Lanewise | Normalized},
	spv.OpBitFieldInsert:       {Types: &Signature{Integers, TheType, takes{TheType, TheType, AnInteger, AnInteger}}, Traits: Lanewise},
	spv.OpBitFieldSExtract:     {Types: &bitField, Traits: Lanewise},
	spv.OpBitFieldUExtract:     {Types: &bitField, Traits: Lanewise},
	spv.OpBitReverse:           {Types: &ofIntegers, Traits: Lanewise},
	spv.OpBitCount:             {Types: &Signature{Integers, IntLanes, takes{TheType}}, Traits: Lanewise},
	spv.OpBitwiseFunctionINTEL: {Types: &Signature{Integers, TheType, takes{TheType, TheType, TheType, AWord}}, Traits: Lanewise},

	// Tests and logic.
	spv.OpIEqual:                 {Types: &integerTest, Is: OpICmp, Predicate: IntEQ, Traits: Lanewise},
	spv.OpINotEqual:              {Types: &integerTest, Is: OpICmp, Predicate: IntNE, Traits: Lanewise},
	spv.OpUGreaterThan:           {Types: &integerTest, Is: OpICmp, Predicate: IntUGT, Traits: Lanewise},
	spv.OpUGreaterThanEqual:      {Types: &integerTest, Is: OpICmp, Predicate: IntUGE, Traits: Lanewise},
	spv.OpULessThan:              {Types: &integerTest, Is: OpICmp, Predicate: IntULT, Traits: Lanewise},
	spv.OpULessThanEqual:         {Types: &integerTest, Is: OpICmp, Predicate: IntULE, Traits: Lanewise},
	spv.OpSGreaterThan:           {Types: &integerTest, Is: OpICmp, Predicate: IntSGT, Traits: Lanewise},
	spv.OpSGreaterThanEqual:      {Types: &integerTest, Is: OpICmp, Predicate: IntSGE, Traits: Lanewise},
	spv.OpSLessThan:              {Types: &integerTest, Is: OpICmp, Predicate: IntSLT, Traits: Lanewise},
	spv.OpSLessThanEqual:         {Types: &integerTest, Is: OpICmp, Predicate: IntSLE, Traits: Lanewise},
	spv.OpPtrEqual:               {Types: &pointerTest, Is: OpICmp, Predicate: IntEQ, Traits: Lanewise | Synonym},
	spv.OpPtrNotEqual:            {Types: &pointerTest, Is: OpICmp, Predicate: IntNE, Traits: Lanewise | Synonym},
	spv.OpFOrdEqual:              {Types: &floatTest, Is: OpFCmp, Predicate: FloatOEQ, Traits: Lanewise},
	spv.OpFOrdNotEqual:           {Types: &floatTest, Is: OpFCmp, Predicate: FloatONE, Traits: Lanewise},
	spv.OpFOrdGreaterThan:        {Types: &floatTest, Is: OpFCmp, Predicate: FloatOGT, Traits: Lanewise},
	spv.OpFOrdGreaterThanEqual:   {Types: &floatTest, Is: OpFCmp, Predicate: FloatOGE, Traits: Lanewise},
	spv.OpFOrdLessThan:           {Types: &floatTest, Is: OpFCmp, Predicate: FloatOLT, Traits: Lanewise},
	spv.OpFOrdLessThanEqual:      {Types: &floatTest, Is: OpFCmp, Predicate: FloatOLE, Traits: Lanewise},
	spv.OpFUnordEqual:            {Types: &floatTest, Is: OpFCmp, Predicate: FloatUEQ, Traits: Lanewise},
	spv.OpFUnordNotEqual:         {Types: &floatTest, Is: OpFCmp, Predicate: FloatUNE, Traits: Lanewise},
	spv.OpFUnordGreaterThan:      {Types: &floatTest, Is: OpFCmp, Predicate: FloatUGT, Traits: Lanewise},
	spv.OpFUnordGreaterThanEqual: {Types: &floatTest, Is: OpFCmp, Predicate: FloatUGE, Traits: Lanewise},
	spv.OpFUnordLessThan:         {Types: &floatTest, Is: OpFCmp, Predicate: FloatULT, Traits: Lanewise},
	spv.OpFUnordLessThanEqual:    {Types: &floatTest, Is: OpFCmp, Predicate: FloatULE, Traits: Lanewise},
	spv.OpOrdered:                {Types: &floatTest, Is: OpFCmp, Predicate: FloatORD, Traits: Lanewise},
	spv.OpUnordered:              {Types: &floatTest, Is: OpFCmp, Predicate: FloatUNO, Traits: Lanewise},
	spv.OpLessOrGreater:          {Types: &floatTest, Is: OpFCmp, Predicate: FloatONE, Traits: Lanewise | Synonym},
	spv.OpIsNan:                  {Types: &floatTest, Traits: Lanewise},
	spv.OpIsInf:                  {Types: &floatTest, Traits: Lanewise},
	spv.OpIsFinite:               {Types: &floatTest, Traits: Lanewise},
	spv.OpIsNormal:               {Types: &floatTest, Traits: Lanewise},
	spv.OpSignBitSet:             {Types: &floatTest, Traits: Lanewise},
	spv.OpLogicalAnd:             {Types: &logic, Is: OpAnd, Traits: Lanewise},
	spv.OpLogicalOr:              {Types: &logic, Is: OpOr, Traits: Lanewise},
	spv.OpLogicalEqual:           {Types: &logic, Is: OpICmp, Predicate: IntEQ, Traits: Lanewise},
	spv.OpLogicalNotEqual:        {Types: &logic, Is: OpICmp, Predicate: IntNE, Traits: Lanewise},
	spv.OpLogicalNot:             {Types: &logic, Traits: Lanewise | Normalized},
	spv.OpAny:                    {Types: &Signature{Booleans, ABool, takes{TheVector}}},
	spv.OpAll:                    {Types: &Signature{Booleans, ABool, takes{TheVector}}},
	spv.OpSelect:                 {Types: &Signature{Anything, TheType, takes{ACondition, TheType, TheType}}, Is: OpSelect, Traits: Lanewise},

	// Conversions.
	spv.OpConvertFToU:                      {Types: &floatToInteger, Is: OpFPToUI, Traits: converts},
	spv.OpConvertFToS:                      {Types: &floatToInteger, Is: OpFPToSI, Traits: converts},
	spv.OpConvertUToF:                      {Types: &integerToFloat, Is: OpUIToFP, Traits: converts},
	spv.OpConvertSToF:                      {Types: &integerToFloat, Is: OpSIToFP, Traits: converts},
	spv.OpUConvert:                         {Types: &resizing, Is: OpZExt, Narrowing: OpTrunc, Traits: converts},
	spv.OpSConvert:                         {Types: &resizing, Is: OpSExt, Narrowing: OpTrunc, Traits: converts},
	spv.OpFConvert:                         {Types: &Signature{Floats, FloatLanes, takes{TheType}}, Is: OpFPExt, Narrowing: OpFPTrunc, Traits: converts},
	spv.OpSatConvertSToU:                   {Types: &Signature{Integers, IntLanes, takes{TheType}}, Traits: Lanewise | NamesResult},
	spv.OpSatConvertUToS:                   {Types: &Signature{Integers, IntLanes, takes{TheType}}, Traits: Lanewise | NamesResult},
	spv.OpConvertFToBF16INTEL:              {Types: &Signature{Floats, IntLanes, takes{TheType}}, Traits: arithmetic},
	spv.OpConvertBF16ToFINTEL:              {Types: &Signature{Integers, FloatLanes, takes{TheType}}, Traits: arithmetic},
	spv.OpRoundFToTF32INTEL:                {Types: &ofFloats, Traits: arithmetic},
	spv.OpConvertPtrToU:                    {Types: &Signature{Pointers, BitLanes, takes{TheType}}, Is: OpPtrToInt, Traits: Lanewise | OnHandles | NamesResult},
	spv.OpConvertUToPtr:                    {Types: &Signature{Bits, PointerLanes, takes{TheType}}, Is: OpIntToPtr, Traits: Lanewise | OnHandles},
	spv.OpPtrCastToGeneric:                 {Types: &spaceChange, Is: OpAddrSpaceCast, Traits: Lanewise | OnHandles},
	spv.OpGenericCastToPtr:                 {Types: &spaceChange, Is: OpAddrSpaceCast, Traits: Lanewise | OnHandles},
	spv.OpPtrCastToCrossWorkgroupINTEL:     {Types: &spaceChange, Is: OpAddrSpaceCast, Traits: Lanewise | OnHandles},
	spv.OpCrossWorkgroupCastToPtrINTEL:     {Types: &spaceChange, Is: OpAddrSpaceCast, Traits: Lanewise | OnHandles},
	spv.OpGenericCastToPtrExplicit:         {Types: &Signature{Anything, AWritable, takes{AGeneric}}, Pointee: PointsToBytes},
	spv.OpBitcast:                          {Types: &Signature{Anything, AnyValue, takes{TheType}}, Is: OpBitcast, Traits: OnMatrices | OnHandles | NamesResult},
	spv.OpConvertHandleToImageINTEL:        {Types: &Signature{Anything, AnImage, takes{AnInteger}}, Traits: NamesResult},
	spv.OpConvertHandleToSamplerINTEL:      {Types: &Signature{Anything, ASampler, takes{AnInteger}}},
	spv.OpConvertHandleToSampledImageINTEL: {Types: &Signature{Anything, ASampledImage, takes{AnInteger}}, Traits: NamesResult},

	// Values and their members.
	spv.OpNop:                   {Types: &Signature{Anything, Nothing, nil}, Traits: Normalized},
	spv.OpUndef:                 {Types: &Signature{Anything, TheType, nil}, Traits: Normalized},
	spv.OpPoisonKHR:             {Types: &Signature{Anything, TheType, nil}, Traits: Normalized},
	spv.OpCopyObject:            {Types: &Signature{Anything, TheType, takes{TheType}}, Traits: Normalized},
	spv.OpFreezeKHR:             {Types: &Signature{Anything, TheType, takes{TheType}}, Is: OpFreeze, Traits: Lanewise},
	spv.OpVectorExtractDynamic:  {Types: &Signature{Anything, ALane, takes{TheVector, AnIndex}}, Is: OpExtractElement, Traits: OnMatrices},
	spv.OpVectorInsertDynamic:   {Types: &Signature{Anything, TheVector, takes{TheVector, ALane, AnIndex}}, Is: OpInsertElement, Traits: OnMatrices},
	spv.OpCompositeConstruct:    {Types: &Signature{Anything, TheType, nil}, Traits: OnMatrices | Normalized | NamesResult},
	spv.OpCompositeExtract:      {Types: &Signature{Anything, AnyValue, takes{TheType}}, Traits: OnMatrices | Normalized},
	spv.OpCompositeInsert:       {Types: &Signature{Anything, TheType, takes{AnyValue, TheType}}, Traits: OnMatrices | Normalized},
	spv.OpSpecConstant:          {Types: &Signature{BitsOrFloats, TheScalar, takes{AWord, TheScalar}}},
	spv.OpSpecConstantComposite: {Types: &Signature{Anything, TheType, nil}},

	// Hints.
	spv.OpAssumeTrueKHR:      {Types: &Signature{Anything, Nothing, takes{ABool}}, Intrinsic: "llvm.assume", Effects: Anchored},
	spv.OpExpectKHR:          {Types: &binaryBits, Intrinsic: "llvm.expect", Traits: Lanewise},
	spv.OpArithmeticFenceEXT: {Types: &ofFloats, Intrinsic: "llvm.arithmetic.fence", Traits: Lanewise},
	spv.OpFPGARegALTERA:      {Types: &Signature{Anything, TheType, takes{TheType}}, Effects: Anchored, Pointee: PointsToAnything},
	spv.OpUntypedPrefetchKHR: {Types: &Signature{Anything, Nothing, takes{APointer, AnInteger, AWord, AWord, AWord}}, Effects: Anchored},

	// Memory.
	spv.OpCopyMemorySized:        {Types: &Signature{Anything, Nothing, takes{AWritable, APointer, AnInteger}}, Intrinsic: "llvm.memcpy", Effects: Reads | Writes, Traits: AnySpace},
	spv.OpCopyMemory:             {Types: &Signature{Anything, Nothing, takes{AWritable, APointer}}, Pointee: PointsAsStated, Effects: Reads | Writes, Traits: Normalized},
	spv.OpLifetimeStart:          {Types: &Signature{Anything, Nothing, takes{APointer}}, Intrinsic: "llvm.lifetime.start", Effects: Writes, Traits: MarksLifetime},
	spv.OpLifetimeStop:           {Types: &Signature{Anything, Nothing, takes{APointer}}, Intrinsic: "llvm.lifetime.end", Effects: Writes, Traits: MarksLifetime},
	spv.OpPtrDiff:                {Types: &Signature{Pointers, AnInteger, takes{TheScalar, TheScalar}}, Pointee: PointsAsStated, Traits: Normalized},
	spv.OpSizeOf:                 {Types: &Signature{Anything, AnInteger, takes{APointer}}, Pointee: PointsAsStated, Traits: Normalized},
	spv.OpPredicatedLoadINTEL:    {Types: &Signature{Numbers, TheType, takes{APointer, ABool, TheType}}, Pointee: PointsToTheType, Effects: Reads, Traits: AnySpace},
	spv.OpPredicatedStoreINTEL:   {Types: &Signature{Numbers, Nothing, takes{AWritable, TheType, ABool}}, Pointee: PointsToTheType, Effects: Writes, Traits: AnySpace},
	spv.OpGenericPtrMemSemantics: {Types: &Signature{Anything, AWord, takes{AGeneric}}, Pointee: PointsToAnything},

	// Barriers, and the clock.
	spv.OpControlBarrier:            {Types: &barrier, Effects: synchronizes},
	spv.OpMemoryBarrier:             {Types: &barrier, Effects: synchronizes},
	spv.OpControlBarrierArriveINTEL: {Types: &barrier, Effects: synchronizes},
	spv.OpControlBarrierWaitINTEL:   {Types: &barrier, Effects: synchronizes},
	spv.OpNamedBarrierInitialize:    {Types: &Signature{Anything, ANamedBarrier, takes{AWord}}, Effects: synchronizes},
	spv.OpMemoryNamedBarrier:        {Types: &Signature{Anything, Nothing, takes{ANamedBarrier, AWord, AWord}}, Effects: synchronizes},
	spv.OpReadClockKHR:              {Types: &Signature{Anything, SomeIntegers, takes{AWord}}, Effects: Anchored, Traits: NamesResult},

	// Atomics. Even a load may order other accesses, so all of them write.
	spv.OpAtomicLoad:                {Types: &Signature{Numbers, TheScalar, takes{APointer, AWord, AWord}}, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicStore:               {Types: &Signature{Numbers, Nothing, takes{AWritable, AWord, AWord, TheScalar}}, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicExchange:            {Types: &Signature{Numbers, TheScalar, takes{AWritable, AWord, AWord, TheScalar}}, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicCompareExchange:     {Types: &exchangeIf, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicCompareExchangeWeak: {Types: &exchangeIf, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicIIncrement:          {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicIDecrement:          {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicISub:                {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicIAdd:                {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: BySum},
	spv.OpAtomicSMin:                {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: BySignedMin},
	spv.OpAtomicUMin:                {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: ByUnsignedMin},
	spv.OpAtomicSMax:                {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: BySignedMax},
	spv.OpAtomicUMax:                {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: ByUnsignedMax},
	spv.OpAtomicAnd:                 {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: ByAnd},
	spv.OpAtomicOr:                  {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: ByOr},
	spv.OpAtomicXor:                 {Types: &integerAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: ByXor},
	spv.OpAtomicFAddEXT:             {Types: &floatAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: BySum},
	spv.OpAtomicFMinEXT:             {Types: &floatAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: ByFloatMin},
	spv.OpAtomicFMaxEXT:             {Types: &floatAtomic, Pointee: PointsToTheType, Effects: Reads | Writes, Traits: AnySpace, Combines: ByFloatMax},
	spv.OpAtomicFlagTestAndSet:      {Types: &Signature{Anything, ABool, takes{AWritable, AWord, AWord}}, Pointee: PointsToWord, Effects: Reads | Writes, Traits: AnySpace},
	spv.OpAtomicFlagClear:           {Types: &Signature{Anything, Nothing, takes{AWritable, AWord, AWord}}, Pointee: PointsToWord, Effects: Reads | Writes, Traits: AnySpace},

	// Collectives in which a whole work-group or sub-group takes part.
	spv.OpGroupAsyncCopy:           {Types: &Signature{Anything, AnEvent, takes{AWord, AWritable, APointer, ASize, ASize, AnEvent}}, Pointee: PointsAsStated, Effects: synchronizes, Traits: WholeGroup},
	spv.OpUntypedGroupAsyncCopyKHR: {Types: &Signature{Anything, AnEvent, takes{AWord, AWritable, APointer, AWord, ASize, ASize, AnEvent}}, Effects: synchronizes, Traits: WholeGroup},
	spv.OpGroupWaitEvents:          {Types: &Signature{Anything, Nothing, takes{AWord, AWord, SomeEvents}}, Effects: synchronizes, Traits: WholeGroup},
	spv.OpGroupAll:                 {Types: &vote, Effects: Convergent, Traits: WholeGroup},
	spv.OpGroupAny:                 {Types: &vote, Effects: Convergent, Traits: WholeGroup},
	spv.OpGroupBroadcast:           {Types: &Signature{BitsOrFloats, TheType, takes{AWord, TheType, SomeIntegers}}, Effects: Convergent, Traits: WholeGroup},
	spv.OpGroupIAdd:                {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: BySum},
	spv.OpGroupFAdd:                {Types: &floatGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: BySum},
	spv.OpGroupIMulKHR:             {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByProduct},
	spv.OpGroupFMulKHR:             {Types: &floatGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByProduct},
	spv.OpGroupSMin:                {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: BySignedMin},
	spv.OpGroupUMin:                {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByUnsignedMin},
	spv.OpGroupFMin:                {Types: &floatGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByFloatMin},
	spv.OpGroupSMax:                {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: BySignedMax},
	spv.OpGroupUMax:                {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByUnsignedMax},
	spv.OpGroupFMax:                {Types: &floatGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByFloatMax},
	spv.OpGroupBitwiseAndKHR:       {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByAnd},
	spv.OpGroupBitwiseOrKHR:        {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByOr},
	spv.OpGroupBitwiseXorKHR:       {Types: &integerGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByXor},
	spv.OpGroupLogicalAndKHR:       {Types: &logicGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByAnd},
	spv.OpGroupLogicalOrKHR:        {Types: &logicGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByOr},
	spv.OpGroupLogicalXorKHR:       {Types: &logicGroup, Effects: Convergent, Traits: Lanewise | WholeGroup, Combines: ByXor},

	// Collectives of the active work-items.
	spv.OpGroupNonUniformIAdd:             {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: BySum},
	spv.OpGroupNonUniformFAdd:             {Types: &floatGroup, Effects: Convergent, Traits: Lanewise, Combines: BySum},
	spv.OpGroupNonUniformIMul:             {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByProduct},
	spv.OpGroupNonUniformFMul:             {Types: &floatGroup, Effects: Convergent, Traits: Lanewise, Combines: ByProduct},
	spv.OpGroupNonUniformSMin:             {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: BySignedMin},
	spv.OpGroupNonUniformUMin:             {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByUnsignedMin},
	spv.OpGroupNonUniformFMin:             {Types: &floatGroup, Effects: Convergent, Traits: Lanewise, Combines: ByFloatMin},
	spv.OpGroupNonUniformSMax:             {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: BySignedMax},
	spv.OpGroupNonUniformUMax:             {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByUnsignedMax},
	spv.OpGroupNonUniformFMax:             {Types: &floatGroup, Effects: Convergent, Traits: Lanewise, Combines: ByFloatMax},
	spv.OpGroupNonUniformBitwiseAnd:       {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByAnd},
	spv.OpGroupNonUniformBitwiseOr:        {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByOr},
	spv.OpGroupNonUniformBitwiseXor:       {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByXor},
	spv.OpGroupNonUniformLogicalAnd:       {Types: &logicGroup, Effects: Convergent, Traits: Lanewise, Combines: ByAnd},
	spv.OpGroupNonUniformLogicalOr:        {Types: &logicGroup, Effects: Convergent, Traits: Lanewise, Combines: ByOr},
	spv.OpGroupNonUniformLogicalXor:       {Types: &logicGroup, Effects: Convergent, Traits: Lanewise, Combines: ByXor},
	spv.OpGroupIAddNonUniformAMD:          {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: BySum},
	spv.OpGroupFAddNonUniformAMD:          {Types: &floatGroup, Effects: Convergent, Traits: Lanewise, Combines: BySum},
	spv.OpGroupSMinNonUniformAMD:          {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: BySignedMin},
	spv.OpGroupUMinNonUniformAMD:          {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByUnsignedMin},
	spv.OpGroupFMinNonUniformAMD:          {Types: &floatGroup, Effects: Convergent, Traits: Lanewise, Combines: ByFloatMin},
	spv.OpGroupSMaxNonUniformAMD:          {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: BySignedMax},
	spv.OpGroupUMaxNonUniformAMD:          {Types: &integerGroup, Effects: Convergent, Traits: Lanewise, Combines: ByUnsignedMax},
	spv.OpGroupFMaxNonUniformAMD:          {Types: &floatGroup, Effects: Convergent, Traits: Lanewise, Combines: ByFloatMax},
	spv.OpGroupNonUniformQuadAllKHR:       {Types: &Signature{Anything, ABool, takes{ABool}}, Effects: Convergent},
	spv.OpGroupNonUniformQuadAnyKHR:       {Types: &Signature{Anything, ABool, takes{ABool}}, Effects: Convergent},
	spv.OpGroupNonUniformPartitionEXT:     {Types: &Signature{BitsOrFloats, ABallot, takes{TheType}}, Effects: Convergent},
	spv.OpGroupNonUniformElect:            {Types: &vote, Effects: Convergent},
	spv.OpGroupNonUniformAll:              {Types: &vote, Effects: Convergent},
	spv.OpGroupNonUniformAny:              {Types: &vote, Effects: Convergent},
	spv.OpGroupNonUniformAllEqual:         {Types: &Signature{BitsOrFloats, ABool, takes{AWord, TheType}}, Effects: Convergent},
	spv.OpGroupNonUniformBroadcast:        {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformBroadcastFirst:   {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformShuffle:          {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformShuffleXor:       {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformShuffleUp:        {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformShuffleDown:      {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformQuadBroadcast:    {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformQuadSwap:         {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformRotateKHR:        {Types: &fromLane, Effects: Convergent, Traits: Lanewise},
	spv.OpGroupNonUniformBallot:           {Types: &Signature{Anything, ABallot, takes{AWord, ABool}}, Effects: Convergent},
	spv.OpGroupNonUniformInverseBallot:    {Types: &Signature{Anything, ABool, takes{AWord, ABallot, AnInteger}}, Effects: Convergent},
	spv.OpGroupNonUniformBallotBitExtract: {Types: &Signature{Anything, ABool, takes{AWord, ABallot, AnInteger}}, Effects: Convergent},
	spv.OpGroupNonUniformBallotBitCount:   {Types: &Signature{Anything, AnInteger, takes{AWord, AWord, ABallot}}, Effects: Convergent},
	spv.OpGroupNonUniformBallotFindLSB:    {Types: &Signature{Anything, AnInteger, takes{AWord, ABallot}}, Effects: Convergent},
	spv.OpGroupNonUniformBallotFindMSB:    {Types: &Signature{Anything, AnInteger, takes{AWord, ABallot}}, Effects: Convergent},
	spv.OpSubgroupAllKHR:                  {Types: &Signature{Anything, ABool, takes{ABool}}, Effects: Convergent},
	spv.OpSubgroupAnyKHR:                  {Types: &Signature{Anything, ABool, takes{ABool}}, Effects: Convergent},
	spv.OpSubgroupAllEqualKHR:             {Types: &Signature{BitsOrFloats, ABool, takes{TheType}}, Effects: Convergent},
	spv.OpSubgroupBallotKHR:               {Types: &Signature{Anything, ABallot, takes{ABool}}, Effects: Convergent},
	spv.OpSubgroupFirstInvocationKHR:      {Types: &Signature{BitsOrFloats, TheType, takes{TheType, AnInteger}}, Effects: Convergent, Traits: Lanewise},
	spv.OpSubgroupReadInvocationKHR:       {Types: &Signature{BitsOrFloats, TheType, takes{TheType, AnInteger}}, Effects: Convergent, Traits: Lanewise},

	// Intel's sub-groups.
	spv.OpSubgroupShuffleINTEL:                        {Types: &Signature{Numbers, TheType, takes{TheType, AnInteger}}, Effects: Convergent, Traits: Lanewise},
	spv.OpSubgroupShuffleXorINTEL:                     {Types: &Signature{Numbers, TheType, takes{TheType, AnInteger}}, Effects: Convergent, Traits: Lanewise},
	spv.OpSubgroupShuffleUpINTEL:                      {Types: &Signature{Numbers, TheType, takes{TheType, TheType, AnInteger}}, Effects: Convergent, Traits: Lanewise},
	spv.OpSubgroupShuffleDownINTEL:                    {Types: &Signature{Numbers, TheType, takes{TheType, TheType, AnInteger}}, Effects: Convergent, Traits: Lanewise},
	spv.OpSubgroupBlockReadINTEL:                      {Types: &Signature{Numbers, TheType, takes{APointer}}, Pointee: PointsToLane, Effects: Reads | Convergent, Traits: NamesResult},
	spv.OpSubgroupBlockWriteINTEL:                     {Types: &Signature{Numbers, Nothing, takes{AWritable, TheType}}, Pointee: PointsToLane, Effects: Writes | Convergent},
	spv.OpSubgroupBlockPrefetchINTEL:                  {Types: &Signature{Anything, Nothing, takes{APointer, AWord}}, Pointee: PointsToAnything, Effects: Anchored | Convergent},
	spv.OpSubgroupImageBlockReadINTEL:                 {Types: &Signature{Anything, SomeNumbers, takes{AnImage, SomeIntegers, AnInteger, AnInteger}}, Effects: Reads | Convergent, Traits: NamesResult},
	spv.OpSubgroupImageMediaBlockReadINTEL:            {Types: &Signature{Anything, SomeNumbers, takes{AnImage, SomeIntegers, AnInteger, AnInteger}}, Effects: Reads | Convergent, Traits: NamesResult},
	spv.OpSubgroupImageBlockWriteINTEL:                {Types: &Signature{Anything, Nothing, takes{AnImage, SomeIntegers, SomeNumbers}}, Effects: Writes | Convergent},
	spv.OpSubgroupImageMediaBlockWriteINTEL:           {Types: &Signature{Anything, Nothing, takes{AnImage, SomeIntegers, AnInteger, AnInteger, SomeNumbers}}, Effects: Writes | Convergent},
	spv.OpSubgroup2DBlockLoadINTEL:                    {Types: &blockLoad, Pointee: PointsToAnything, Effects: synchronizes},
	spv.OpSubgroup2DBlockLoadTransformINTEL:           {Types: &blockLoad, Pointee: PointsToAnything, Effects: synchronizes},
	spv.OpSubgroup2DBlockLoadTransposeINTEL:           {Types: &blockLoad, Pointee: PointsToAnything, Effects: synchronizes},
	spv.OpSubgroup2DBlockPrefetchINTEL:                {Types: &blockLoad, Pointee: PointsToAnything, Effects: Anchored | Convergent},
	spv.OpSubgroup2DBlockStoreINTEL:                   {Types: &Signature{Anything, Nothing, takes{AWord, AWord, AWord, AWord, APointer, AWritable, AnInteger, AnInteger, AnInteger, SomeIntegers}}, Pointee: PointsToAnything, Effects: synchronizes},
	spv.OpSubgroupMatrixMultiplyAccumulateINTEL:       {Types: &Signature{Anything, SomeNumbers, takes{AWord, SomeNumbers, SomeNumbers, SomeNumbers}}, Effects: Convergent},
	spv.OpSubgroupScaledMatrixMultiplyAccumulateINTEL: {Types: &Signature{Anything, SomeNumbers, takes{AWord, SomeNumbers, SomeNumbers, SomeNumbers, SomeIntegers, SomeIntegers}}, Effects: Convergent},

	// Cooperative matrices. In OpCooperativeMatrixLengthKHR, a value stands for its type.
	spv.OpCooperativeMatrixLoadKHR:   {Types: &Signature{Anything, AMatrix, takes{APointer, AWord, AnInteger}}, Pointee: PointsAsStated, Effects: Reads | Convergent, Traits: NamesResult},
	spv.OpCooperativeMatrixStoreKHR:  {Types: &Signature{Anything, Nothing, takes{AWritable, AMatrix, AWord, AnInteger}}, Pointee: PointsAsStated, Effects: Writes | Convergent},
	spv.OpCooperativeMatrixMulAddKHR: {Types: &matrixProduct, Effects: Convergent},
	spv.OpCooperativeMatrixLengthKHR: {Types: &Signature{Anything, AnInteger, takes{AMatrix}}, Effects: Convergent},
	spv.OpAccessChain:                {Types: &Signature{Anything, APointer, takes{APointer, AnInteger}}, Pointee: PointsToMatrix},

	// Intel's additions to them, and the joint matrices that came before them.
	spv.OpCooperativeMatrixLoadCheckedINTEL:      {Types: &Signature{Anything, AMatrix, takes{APointer, AnInteger, AnInteger, AWord, AnInteger, AnInteger, AnInteger}}, Pointee: PointsAsStated, Effects: Reads | Convergent, Traits: NamesResult},
	spv.OpCooperativeMatrixStoreCheckedINTEL:     {Types: &Signature{Anything, Nothing, takes{AWritable, AnInteger, AnInteger, AMatrix, AWord, AnInteger, AnInteger, AnInteger}}, Pointee: PointsAsStated, Effects: Writes | Convergent},
	spv.OpCooperativeMatrixConstructCheckedINTEL: {Types: &Signature{Numbers, AMatrix, takes{AnInteger, AnInteger, AnInteger, AnInteger, TheScalar}}, Effects: Convergent, Traits: NamesResult},
	spv.OpCooperativeMatrixLoadOffsetINTEL:       {Types: &Signature{Anything, AMatrix, takes{APointer, AnInteger, AnInteger, AWord, AnInteger}}, Pointee: PointsAsStated, Effects: Reads | Convergent, Traits: NamesResult},
	spv.OpCooperativeMatrixStoreOffsetINTEL:      {Types: &Signature{Anything, Nothing, takes{AWritable, AnInteger, AnInteger, AMatrix, AWord, AnInteger}}, Pointee: PointsAsStated, Effects: Writes | Convergent},
	spv.OpCooperativeMatrixPrefetchINTEL:         {Types: &Signature{Anything, Nothing, takes{APointer, AWord, AWord, AWord, AWord, AnInteger}}, Pointee: PointsAsHinted, Effects: Anchored | Convergent},
	spv.OpCooperativeMatrixApplyFunctionINTEL:    {Types: &Signature{Anything, AMatrix, takes{APointer, AMatrix}}, Pointee: PointsToAnything, Effects: synchronizes},
	spv.OpJointMatrixGetElementCoordINTEL:        {Types: &Signature{Anything, SomeIntegers, takes{AMatrix, AnInteger}}, Effects: Convergent},
	spv.OpJointMatrixLoadINTEL:                   {Types: &Signature{Anything, AMatrix, takes{APointer, AnInteger, AWord, AWord, AWord}}, Pointee: PointsAsStated, Effects: Reads | Convergent, Traits: NamesResult},
	spv.OpJointMatrixStoreINTEL:                  {Types: &Signature{Anything, Nothing, takes{AWritable, AMatrix, AnInteger, AWord, AWord, AWord}}, Pointee: PointsAsStated, Effects: Writes | Convergent},
	spv.OpJointMatrixMadINTEL:                    {Types: &matrixProduct, Effects: Convergent},
	spv.OpJointMatrixSUMadINTEL:                  {Types: &matrixProduct, Effects: Convergent},
	spv.OpJointMatrixUSMadINTEL:                  {Types: &matrixProduct, Effects: Convergent},
	spv.OpJointMatrixUUMadINTEL:                  {Types: &matrixProduct, Effects: Convergent},
	spv.OpJointMatrixWorkItemLengthINTEL:         {Types: &Signature{Anything, AnInteger, takes{AMatrix}}, Effects: Convergent},

	// Images.
	spv.OpConstantSampler:        {Types: &Signature{Anything, ASampler, nil}},
	spv.OpSampledImage:           {Types: &Signature{Anything, ASampledImage, takes{AnImage, ASampler}}},
	spv.OpImage:                  {Types: &Signature{Anything, AnImage, takes{ASampledImage}}},
	spv.OpImageSampleExplicitLod: {Types: &Signature{Anything, SomeNumbers, takes{ASampledImage, SomeNumbers, AWord, SomeNumbers, SomeNumbers}}, Effects: Reads, Traits: NamesResult},
	spv.OpImageRead:              {Types: &Signature{Anything, SomeNumbers, takes{AnImage, SomeIntegers, AWord, AnInteger}}, Effects: Reads, Traits: NamesResult},
	spv.OpImageWrite:             {Types: &Signature{Anything, Nothing, takes{AnImage, SomeIntegers, SomeNumbers, AWord, AnInteger}}, Effects: Writes},
	spv.OpImageQueryFormat:       {Types: &Signature{Anything, AnInteger, takes{AnImage}}},
	spv.OpImageQueryOrder:        {Types: &Signature{Anything, AnInteger, takes{AnImage}}},
	spv.OpImageQueryLevels:       {Types: &Signature{Anything, AnInteger, takes{AnImage}}},
	spv.OpImageQuerySamples:      {Types: &Signature{Anything, AnInteger, takes{AnImage}}},
	spv.OpImageQuerySize:         {Types: &Signature{Anything, SomeIntegers, takes{AnImage, AnInteger}}, Traits: NamesResult},
	spv.OpImageQuerySizeLod:      {Types: &Signature{Anything, SomeIntegers, takes{AnImage, AnInteger}}, Traits: NamesResult},

	// Pipes.
	spv.OpReadPipe:                     {Types: &Signature{Anything, AWord, takes{APipe, AGeneric, AWord, AWord}}, Effects: Reads | Writes, Pointee: PointsToAnything},
	spv.OpWritePipe:                    {Types: &Signature{Anything, AWord, takes{APipe, AGeneric, AWord, AWord}}, Effects: Reads | Writes, Pointee: PointsToAnything},
	spv.OpReservedReadPipe:             {Types: &Signature{Anything, AWord, takes{APipe, AReserveID, AWord, AGeneric, AWord, AWord}}, Effects: Reads | Writes, Pointee: PointsToAnything},
	spv.OpReservedWritePipe:            {Types: &Signature{Anything, AWord, takes{APipe, AReserveID, AWord, AGeneric, AWord, AWord}}, Effects: Reads | Writes, Pointee: PointsToAnything},
	spv.OpReserveReadPipePackets:       {Types: &Signature{Anything, AReserveID, takes{APipe, AWord, AWord, AWord}}, Effects: Reads | Writes},
	spv.OpReserveWritePipePackets:      {Types: &Signature{Anything, AReserveID, takes{APipe, AWord, AWord, AWord}}, Effects: Reads | Writes},
	spv.OpCommitReadPipe:               {Types: &Signature{Anything, Nothing, takes{APipe, AReserveID, AWord, AWord}}, Effects: Reads | Writes},
	spv.OpCommitWritePipe:              {Types: &Signature{Anything, Nothing, takes{APipe, AReserveID, AWord, AWord}}, Effects: Reads | Writes},
	spv.OpGroupReserveReadPipePackets:  {Types: &Signature{Anything, AReserveID, takes{AWord, APipe, AWord, AWord, AWord}}, Effects: synchronizes, Traits: WholeGroup},
	spv.OpGroupReserveWritePipePackets: {Types: &Signature{Anything, AReserveID, takes{AWord, APipe, AWord, AWord, AWord}}, Effects: synchronizes, Traits: WholeGroup},
	spv.OpGroupCommitReadPipe:          {Types: &Signature{Anything, Nothing, takes{AWord, APipe, AReserveID, AWord, AWord}}, Effects: synchronizes, Traits: WholeGroup},
	spv.OpGroupCommitWritePipe:         {Types: &Signature{Anything, Nothing, takes{AWord, APipe, AReserveID, AWord, AWord}}, Effects: synchronizes, Traits: WholeGroup},
	spv.OpIsValidReserveId:             {Types: &Signature{Anything, ABool, takes{AReserveID}}},
	spv.OpGetNumPipePackets:            {Types: &Signature{Anything, AWord, takes{APipe, AWord, AWord}}, Effects: Reads},
	spv.OpGetMaxPipePackets:            {Types: &Signature{Anything, AWord, takes{APipe, AWord, AWord}}, Effects: Reads},
	spv.OpConstantPipeStorage:          {Types: &Signature{Anything, APipeStorage, nil}},
	spv.OpCreatePipeFromPipeStorage:    {Types: &Signature{Anything, APipe, takes{APipeStorage}}, Effects: Reads | Writes},

	// Device-side enqueue.
	spv.OpEnqueueMarker:                           {Types: &Signature{Anything, AWord, takes{AQueue, AWord, SomeDeviceEvents, SomeDeviceEvents}}, Effects: Reads | Writes},
	spv.OpEnqueueKernel:                           {Types: &Signature{Anything, AWord, takes{AQueue, AWord, AnyValue, AWord, SomeDeviceEvents, SomeDeviceEvents, AFunction, ABlockLiteral, AnInteger, AnInteger}}, Effects: Reads | Writes},
	spv.OpGetKernelNDrangeSubGroupCount:           {Types: &ndrangeQuery, Effects: Reads},
	spv.OpGetKernelNDrangeMaxSubGroupSize:         {Types: &ndrangeQuery, Effects: Reads},
	spv.OpGetKernelLocalSizeForSubgroupCount:      {Types: &ndrangeQuery, Effects: Reads},
	spv.OpGetKernelWorkGroupSize:                  {Types: &blockQuery, Effects: Reads},
	spv.OpGetKernelPreferredWorkGroupSizeMultiple: {Types: &blockQuery, Effects: Reads},
	spv.OpGetKernelMaxNumSubgroups:                {Types: &blockQuery, Effects: Reads},
	spv.OpRetainEvent:                             {Types: &Signature{Anything, Nothing, takes{ADeviceEvent, AWord}}, Effects: Reads | Writes},
	spv.OpReleaseEvent:                            {Types: &Signature{Anything, Nothing, takes{ADeviceEvent, AWord}}, Effects: Reads | Writes},
	spv.OpSetUserEventStatus:                      {Types: &Signature{Anything, Nothing, takes{ADeviceEvent, AWord}}, Effects: Reads | Writes},
	spv.OpCaptureEventProfilingInfo:               {Types: &Signature{Anything, Nothing, takes{ADeviceEvent, AWord, APointer}}, Effects: Reads | Writes, Pointee: PointsToBytes},
	spv.OpCreateUserEvent:                         {Types: &Signature{Anything, ADeviceEvent, nil}, Effects: Reads | Writes},
	spv.OpIsValidEvent:                            {Types: &Signature{Anything, ABool, takes{ADeviceEvent}}, Effects: Reads},
	spv.OpGetDefaultQueue:                         {Types: &Signature{Anything, AQueue, nil}},
	spv.OpBuildNDRange:                            {Types: &Signature{Anything, AnyValue, takes{TheType, TheType, TheType}}},
}
