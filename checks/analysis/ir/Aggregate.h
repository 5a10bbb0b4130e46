// Visits the members of a plain struct, with no list of them to keep up.

#ifndef XFER_CHECKS_ANALYSIS_IR_AGGREGATE_H
#define XFER_CHECKS_ANALYSIS_IR_AGGREGATE_H

#include <cstdlib>
#include <type_traits>

namespace xfer {

constexpr size_t MaxMembers = 36;

namespace detail {

/// Initialises a member of any type, in an expression that is not evaluated.
struct AnyMember {
  template <typename T> operator T() const { std::abort(); }
};

/// The most initialisers that \p Struct takes.
template <typename Struct, typename... Given> consteval size_t countMembers() {
  if constexpr (requires { Struct{Given()..., AnyMember()}; })
    return countMembers<Struct, Given..., AnyMember>();
  else
    return sizeof...(Given);
}

} // namespace detail

/// Calls \p Visit with all members of \p Value as its arguments, in order. A
/// structured binding must name every member, so a struct that is miscounted
/// (one with a base class or a C array) does not compile.
template <typename Struct, typename Visitor>
void visitMembers(Struct &Value, Visitor Visit) {
  static_assert(std::is_aggregate_v<Struct>, "not a plain struct");
  constexpr size_t Count = detail::countMembers<std::remove_const_t<Struct>>();
  static_assert(Count >= 1 && Count <= MaxMembers,
                "too few or too many members");
#define XFER_BIND(Number, ...)                                                 \
  if constexpr (Count == (Number)) {                                           \
    auto &[__VA_ARGS__] = Value;                                               \
    Visit(__VA_ARGS__);                                                        \
  }
  // clang-format off
  XFER_BIND(1, A)
  XFER_BIND(2, A,B)
  XFER_BIND(3, A,B,C)
  XFER_BIND(4, A,B,C,D)
  XFER_BIND(5, A,B,C,D,E)
  XFER_BIND(6, A,B,C,D,E,F)
  XFER_BIND(7, A,B,C,D,E,F,G)
  XFER_BIND(8, A,B,C,D,E,F,G,H)
  XFER_BIND(9, A,B,C,D,E,F,G,H,I)
  XFER_BIND(10, A,B,C,D,E,F,G,H,I,J)
  XFER_BIND(11, A,B,C,D,E,F,G,H,I,J,K)
  XFER_BIND(12, A,B,C,D,E,F,G,H,I,J,K,L)
  XFER_BIND(13, A,B,C,D,E,F,G,H,I,J,K,L,M)
  XFER_BIND(14, A,B,C,D,E,F,G,H,I,J,K,L,M,N)
  XFER_BIND(15, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O)
  XFER_BIND(16, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P)
  XFER_BIND(17, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q)
  XFER_BIND(18, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R)
  XFER_BIND(19, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S)
  XFER_BIND(20, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T)
  XFER_BIND(21, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U)
  XFER_BIND(22, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V)
  XFER_BIND(23, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W)
  XFER_BIND(24, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X)
  XFER_BIND(25, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y)
  XFER_BIND(26, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z)
  XFER_BIND(27, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1)
  XFER_BIND(28, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1)
  XFER_BIND(29, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1)
  XFER_BIND(30, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1,D1)
  XFER_BIND(31, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1,D1,E1)
  XFER_BIND(32, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1,D1,E1,F1)
  XFER_BIND(33, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1,D1,E1,F1,G1)
  XFER_BIND(34, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1,D1,E1,F1,G1,H1)
  XFER_BIND(35, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1,D1,E1,F1,G1,H1,I1)
  XFER_BIND(36, A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,P,Q,R,S,T,U,V,W,X,Y,Z,A1,B1,C1,D1,E1,F1,G1,H1,I1,J1)
  // clang-format on
#undef XFER_BIND
}

} // namespace xfer

#endif
