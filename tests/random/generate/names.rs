//! Names that mean something to C++, its headers, LLVM or the generated code.

use fastrand::Rng;

use crate::tree::Name;

const AWKWARD: &str = "
    and or not xor class new delete this template typename namespace operator switch default do goto while for auto
    long short double float signed unsigned static extern union using virtual private friend try throw sizeof nullptr
    asm register linux unix errno EOF NULL stdin stdout BUFSIZ INT_MAX SIGINT offsetof va_list size_t int32_t FILE
    std crow printf puts malloc free memcpy abort index signal time y1 main_ argc
    temp temp1 temp2 temp_1 temp_2 tmp result value item end last next entry done body step self_ this_ new_ class_
    List Str Array Box Slice Writer Tag tag data len_ copy drop move write hash
    _x __y _Z x_ x__1 x_1 x_2 x2 a b i n größe 名前 π";

#[derive(Default)]
pub struct Names {
    unused: Vec<Name>,
    /// Few, so that they often shadow each other.
    pub locals: Vec<Name>,
}

impl Names {
    pub fn new(rng: &mut Rng) -> Names {
        let mut unused: Vec<Name> = AWKWARD.split_whitespace().collect();
        rng.shuffle(&mut unused);
        let locals = unused.split_off(unused.len() - 12);
        // As methods, these mean something to Crow.
        unused.retain(|name| !["next", "hash", "drop"].contains(name));
        Names { locals, unused }
    }

    /// For what prints, since the oracle's strings are ASCII.
    pub fn fresh_ascii(&mut self) -> Name {
        self.unused.remove(self.unused.iter().rposition(|name| name.is_ascii()).unwrap())
    }

    pub fn fresh(&mut self) -> Name {
        self.unused.pop().unwrap()
    }
}
