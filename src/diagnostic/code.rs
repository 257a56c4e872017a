//! The stable code of every diagnostic. A number is never reused.

use std::fmt;

const FIRST_WARNING: u16 = 900;

macro_rules! codes {
    ($($name:ident = $number:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($name = $number,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];
        }
    };
}

codes! {
    // Files and modules.
    UnreadableFile = 1,
    NotUtf8 = 2,
    ModuleNotFound = 3,
    DuplicateModule = 4,
    SourceTooLarge = 5,
    UnknownPackage = 6,
    BadProjectFile = 7,

    // Tokens and grammar.
    UnexpectedToken = 100,
    StrayCharacter = 101,
    DirectionOverride = 102,
    UnclosedText = 103,
    MalformedNumber = 104,
    MalformedChar = 105,
    BadEscape = 106,
    UnbalancedBracket = 107,
    ForeignSyntax = 108,
    ChainedComparison = 109,
    StructLiteralInHead = 110,
    AssignmentInCondition = 111,
    MissingValue = 112,
    MalformedDecl = 113,
    MisplacedItem = 114,

    // Names and items.
    UnknownName = 200,
    DeclaredTwice = 201,
    Private = 202,
    MisusedDiscard = 203,
    BadReceiver = 204,
    WrongKindOfName = 205,
    DeclDisagrees = 206,
    MissingDefinition = 207,
    BadAttribute = 208,
    BadForeignItem = 209,
    BadMain = 210,
    PrivateTypeInExport = 211,
    DefinitionCycle = 212,
    TypeContainsItself = 213,
    BadEnum = 214,
    BadOperator = 215,
    BadResource = 216,

    // Types and expressions.
    MismatchedTypes = 300,
    UnknownMember = 301,
    WrongArgumentCount = 302,
    BadOperands = 303,
    BadCast = 304,
    ConstantOutOfRange = 305,
    NotConstant = 306,
    CannotInfer = 307,
    UnmetBound = 308,
    NoZeroValue = 309,
    MisusedType = 310,
    MisusedAmpersand = 311,
    UnsupportedUse = 312,
    BadFormat = 313,
    BadPattern = 314,
    BadTry = 315,
    NotAStatement = 316,
    FieldGivenTwice = 317,
    MissingReturn = 318,
    BadJump = 319,
    RunawayMacro = 320,
    OversizedType = 321,
    ThreeWayComparison = 322,
    BlockReachesEnd = 323,

    // Control flow, changes and loans.
    Unchangeable = 400,
    NotAPlace = 401,
    StringByteChanged = 402,
    CaptureChanged = 403,
    ChangingMethodForPlainFunc = 404,
    OverlappingLoans = 405,
    LentPlaceNamed = 406,
    LentGlobalUsed = 407,
    GuardChanges = 408,
    MissingCase = 409,
    MatchTooComplex = 410,
    InitialiserCycle = 411,
    RunawayGeneric = 412,
    InstanceTooLarge = 413,
    MisplacedName = 414,
    UsedAfterMove = 415,
    CannotMove = 416,
    ChangedWhileBorrowed = 417,
    ResourceCopied = 418,
    MisusedResource = 419,
    Race = 420,
    DanglingPointer = 430,

    // Macros and limits.
    NestedTooDeeply = 500,

    // Imported headers.
    UnreadableHeader = 600,
    UnknownImportedName = 601,
    RefusedByCpp = 602,
    CannotGoToCpp = 603,

    // Warnings.
    UnusedResult = 900,
    SpareArgument = 901,
    EmptyRange = 902,
    UnusedImport = 903,
    UnusedItem = 904,
    UnusedLocal = 905,
    LostWrite = 906,
    CannotCross = 910,
}

impl Code {
    pub fn is_warning(self) -> bool {
        self as u16 >= FIRST_WARNING
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{:04}", if self.is_warning() { 'W' } else { 'E' }, *self as u16)
    }
}
