// What stands for a Crow place that C++ may keep a reference to. There is one for each place, however often that is lent,
// and it goes with the place's variable. If no function that lends it has the variable, it stays to the end of the thread.
#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

inline namespace @UNIT@_bridge {

struct crow_Loan {
  // The place, and what it stands for.
  using Key = std::pair<void*, crow_u64>;
  Key key;
  crow_u64 lenders = 0;
  crow_Loan* next_lasting = nullptr;
  virtual ~crow_Loan() = default;
};

// A `str` is followed, in both directions round each call, for as long as its place is sure to be there.
//
// Only comparing tells that C++ has written into a string, which would make a loop of calls quadratic. So each place in
// the program has a budget for that, which a change renews. Past it, a call compares the length, the ends and one piece
// in turn, and leaves the string in doubt. A change that is found later may have been overlooked, which is a panic.
struct crow_TextLoan : crow_Loan, crow_TextCopy<std::string> {
  static constexpr crow_usize piece = 512, longest_compared = 2 * piece;
  static constexpr crow_u64 budget = crow_u64(1) << 28;
  std::map<const char*, crow_u64> spent;
  crow_usize turn = 0;
  bool is_in_doubt = false;
  crow_u64 followers = 0;

  bool agrees(std::string_view other, crow_usize at, crow_usize count) const {
    return other.substr(at, std::min(count, seen.size() - at)) == std::string_view(seen).substr(at, count);
  }
  bool starts_as_seen(std::string_view other, bool is_whole) {
    const crow_usize last = seen.size() - std::min(seen.size(), piece);
    if (other.size() < seen.size() || !agrees(other, 0, piece) || !agrees(other, last, piece)) return false;
    if (!last || (is_whole ? agrees(other, piece, last) : agrees(other, turn % last, piece))) return true;
    if (std::exchange(is_in_doubt, false) && !std::uncaught_exceptions()) {
      crow_panic("C++ kept this long string, and a change inside it was found too late: lend a `cpp.std.string` instead", site);
    }
    return false;
  }
  bool is_changed(bool is_whole) { return text.size() != seen.size() || !starts_as_seen(text, is_whole); }
  // Whether the `str` has at most grown, and where it was.
  bool is_extended(bool is_whole) {
    const crow_Sequence own(place);
    return own.data == bytes && starts_as_seen({own.data, crow_usize(own.length)}, is_whole);
  }
  void settle_doubt() {
    if (is_in_doubt) is_changed(true), is_extended(true);
    is_in_doubt = false;
  }
  void follow(const char* call) {
    const bool is_whole = seen.size() <= longest_compared || (spent[call] += seen.size()) <= budget;
    turn += piece;
    if (is_changed(is_whole)) {
      write();
    } else if (!is_extended(is_whole)) {
      settle_doubt(), read();
    } else {
      const crow_Sequence own(place);
      const std::string_view more = std::string_view(own.data, crow_usize(own.length)).substr(seen.size());
      text += more, seen += more, is_in_doubt = !is_whole;
      return;
    }
    spent.clear(), is_in_doubt = false;
  }
  void check_is_left_alone() {
    if (followers || statements || !is_changed(seen.size() <= longest_compared)) return;
    seen = text;
    crow_panic("C++ kept this string, and changed it after its loan had ended: lend a `cpp.std.string` instead", site);
  }
};

struct crow_Loans;
inline thread_local crow_Loans* crow_open_loans;

struct crow_Loans {
  std::map<crow_Loan::Key, std::unique_ptr<crow_Loan>> texts, objects;
  std::vector<crow_TextLoan*> followed;
  crow_Loan::Key last_checked;

  crow_Loans() { crow_open_loans = this; }
  // What stands for a global outlasts the thread that lent it.
  ~crow_Loans() {
    static crow_Loan* lasting;
    crow_open_loans = nullptr;
    for (auto* loans : {&texts, &objects}) {
      for (auto& entry : *loans) {
        if (!entry.second->lenders) continue;
        crow_Loan* loan = entry.second.release();
        loan->next_lasting = __atomic_exchange_n(&lasting, loan, __ATOMIC_RELAXED);
      }
    }
  }
  static crow_Loans& of_thread() {
#ifdef __wasi__
    static crow_Loans loans;
#else
    static thread_local crow_Loans loans;
#endif
    return loans;
  }
  auto& like(crow_Loan::Key key) { return key.second ? objects : texts; }
  template <class Loan>
  Loan& find(crow_Loan::Key key) {
    auto& loan = like(key)[key];
    if (!loan) loan.reset(new Loan), loan->key = key;
    return static_cast<Loan&>(*loan);
  }
  // A few at a time, in turn.
  void check_texts() {
    if (texts.size() == followed.size()) return;
    auto next = texts.upper_bound(last_checked);
    for (crow_usize left = std::min(texts.size(), followed.size() + 4); left; --left, ++next) {
      if (next == texts.end()) next = texts.begin();
      last_checked = next->first;
      static_cast<crow_TextLoan&>(*next->second).check_is_left_alone();
    }
  }
};

enum class crow_Reach { own_variable, borrowed_place, global };

// Lives as long as a variable does, or else as the function that has borrowed a place.
struct crow_Lender {
  crow_Reach reach;
  // Each with whether it is a text that is followed.
  mutable std::map<crow_Loan*, bool> held;

  explicit crow_Lender(crow_Reach how) : reach(how) {}
  crow_Lender(const crow_Lender&) = delete;
  bool& hold(crow_Loan& loan) const {
    const auto [entry, is_new] = held.emplace(&loan, false);
    loan.lenders += is_new;
    return entry->second;
  }
  ~crow_Lender() noexcept(false) {
    if (!crow_open_loans) return;
    struct Release {
      const crow_Lender& lender;
      ~Release() { lender.release(); }
    } afterwards{*this};
    for (const auto& [loan, is_followed] : held) {
      if (is_followed) static_cast<crow_TextLoan*>(loan)->settle_doubt();
    }
  }
  void release() const {
    if (reach == crow_Reach::global) return;
    crow_Loans& loans = *crow_open_loans;
    for (const auto& [loan, is_followed] : held) {
      if (auto* text = is_followed ? static_cast<crow_TextLoan*>(loan) : nullptr; text && !--text->followers) {
        loans.followed.erase(std::find(loans.followed.rbegin(), loans.followed.rend(), text).base() - 1);
        if (text->seen.size() > text->longest_compared) std::string().swap(text->text), std::string().swap(text->seen);
      }
      if (!--loan->lenders && reach == crow_Reach::own_variable) loans.like(loan->key).extract(loan->key);
    }
  }
};

inline crow_TextCopy<std::string>* crow_bind_text(void* place, const crow_Lender& lender, bool stays_put) {
  crow_Loans& loans = crow_Loans::of_thread();
  auto& loan = loans.find<crow_TextLoan>({place, 0});
  loan.settle_doubt(), loan.spent.clear();
  if (bool& is_followed = lender.hold(loan); stays_put && !is_followed) {
    is_followed = true;
    if (!loan.followers++) loans.followed.push_back(&loan);
  }
  return &loan;
}

struct crow_FollowTexts {
  const char* call;
  explicit crow_FollowTexts(const char* site) : call(site) { follow(); }
  ~crow_FollowTexts() noexcept(false) {
    follow();
    if (crow_open_loans && !std::uncaught_exceptions()) crow_open_loans->check_texts();
  }
  void follow() const {
    if (!crow_open_loans) return;
    for (crow_TextLoan* loan : crow_open_loans->followed) loan->follow(call);
  }
};

struct crow_ObjectLoan : crow_Loan {
  void *room = nullptr, *base = nullptr;
  crow_usize align = 0;
  void (*destroy)(void*) = nullptr;
  void clear() {
    if (base) base = nullptr, destroy(room);
  }
  ~crow_ObjectLoan() override {
    clear();
    if (room) crow_free_object(room, align);
  }
};

// One that nobody holds may be left from another variable at that address. It is made afresh, where C++ knows it.
template <class Base, class Derived, class Self>
crow_StandIn<Base> crow_stand_in(Self&& self, const crow_Lender& lender, crow_u64 kind) {
  auto& loan = crow_Loans::of_thread().find<crow_ObjectLoan>({self.self.get(), kind | 1});
  if (!loan.lenders || !loan.base) {
    loan.clear();
    if (!loan.room) loan.room = crow_allocate_object(sizeof(Derived), loan.align = alignof(Derived));
    loan.destroy = [](void* room) { static_cast<Derived*>(room)->~Derived(); };
    loan.base = static_cast<Base*>(::new (crow_Spot{loan.room}) Derived(static_cast<Self&&>(self)));
  }
  lender.hold(loan);
  return {static_cast<Base*>(loan.base)};
}

}  // namespace @UNIT@_bridge
