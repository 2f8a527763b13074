import java.io.*;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;

/** Each method has one target. The comment after it is the name that its test gets. */
class Club {
    enum Status { OPEN, PAID, CLOSED }
    record Payment(BigDecimal amount) {}
    interface Order { Long getId(); Status getStatus(); LocalDate getDueDate(); Boolean getActive(); Boolean getStock(); boolean isOwnedBy(Member member); boolean canBeChangedBy(Member member); Member getBuyer(); Member getSeller(); }
    interface Member { boolean isSuspended(); boolean hasCard(); String getNick(); Long getId(); boolean hasRole(String role); }
    interface OrderRepository { Optional<Order> findActiveById(long id); Optional<Order> findById(long id); boolean existsById(long id); Order findByNumber(int number); Optional<Order> reopen(long id); boolean existsByMemberId(long id); List<Order> findAllByStatus(Status status); Page findAll(int page); Optional<Order> findByFirstName(String firstName); }
    interface Page { List<Order> getContent(); }
    interface Members { long countByEmail(String email); boolean existsByNick(String nick); boolean existsByClubIdAndNick(long id, String nick); Optional<Member> findOneByEmailIgnoreCase(String email); }
    interface Rules { boolean matches(String given, String stored); boolean canEditOrder(Member member, Order order); boolean isMemberAllowedToVote(Member member, int year); boolean isValidCard(String card, Member member); int rank(); }
    interface Pager { void page(String text) throws IOException; void flush() throws IOException; }
    static class Alert extends RuntimeException { Alert(String... texts) {} }
    interface Table { List<Member> getGuests(); }
    static class ForbiddenException extends RuntimeException {}
    static class ExpiredCardException extends RuntimeException {}
    static class SeatAlreadyBookedException extends RuntimeException {}

    OrderRepository repository, subscriptionRenewalOrderRepository;
    Members members;
    Rules rules;
    Pager pager;
    Map<String, Member> byCard;
    Set<String> banned;
    List<Order> orders;
    boolean closed;
    int state;
    static final int SUPPORTED_VERSION = 7;

    static native Member current();

    void create(Order order) { if (order.getId() != null) throw new Alert("A new order cannot have an ID", "orders", "idexists"); } // createThrowsWhenIdIsSet
    void update(Long id, Order order) { if (!Objects.equals(id, order.getId())) throw new Alert(); } // updateThrowsWhenIdDoesNotMatch
    void join(String nick) { if (members.existsByNick(nick)) throw new Alert(); } // joinThrowsWhenNickIsTaken
    void invite(String email) { if (members.findOneByEmailIgnoreCase(email).isPresent()) throw new Alert(); } // inviteThrowsWhenEmailIsTaken
    void delete(long id) { if (!repository.existsById(id)) throw new Alert(); } // deleteThrowsWhenOrderDoesNotExist
    Order getOrder(long id) { return repository.findById(id).orElseThrow(() -> new Alert()); } // getOrderThrowsWhenOrderIsNotFound
    void greet(String email) { members.findOneByEmailIgnoreCase(email).map(Member::getNick).orElseThrow(); } // greetThrowsWhenMemberIsNotFound
    void give(String email) { Member donor = members.findOneByEmailIgnoreCase(email).orElseThrow(); } // giveThrowsWhenDonorIsNotFound
    void move(String email) { members.findOneByEmailIgnoreCase(email).ifPresent(m -> { throw new Alert(); }); } // moveThrowsWhenEmailIsTaken
    void cancelAndRefundAtOnce(long id) { subscriptionRenewalOrderRepository.findById(id).orElseThrow(); } // cancelAndRefundAtOnceThrowsWhenRenewalOrderIsNotFound
    void merge(long sourceId) { repository.findById(sourceId).orElseThrow(); } // mergeThrowsWhenSourceOrderIsNotFound
    void call(String firstName) { repository.findByFirstName(firstName).orElseThrow(); } // callThrowsWhenOrderIsNotFound
    void nest(long parentOrderId) { repository.findById(parentOrderId).orElseThrow(); } // nestThrowsWhenParentOrderIsNotFound
    void sum(Status status) { if (repository.findAllByStatus(status).stream().map(Order::getId).toList().isEmpty()) throw new Alert(); } // sumThrowsWhenNoOrderIsFound
    void mail() { if (state % 7 == state % 5) throw new Alert("mail.server.host must be set"); } // mailThrowsWhenHostIsMissing
    void browse() { if (repository.findAll(0).getContent().isEmpty()) throw new Alert(); } // browseThrowsWhenNoOrderIsFound
    void equip(Class<?> type, int count) { if (state % 7 == count % 5) throw new Alert("Class doesn't have a ctor with " + count + " arguments"); } // equipThrowsWhenClassDoesNotHaveMatchingCtor
    void reopen(long id) { repository.reopen(id).orElseThrow(); } // reopenThrowsWhenRepositoryReturnsEmpty
    void print(int number) { Order found = repository.findByNumber(number); if (found == null) throw new Alert(); } // printThrowsWhenOrderIsNotFound
    void pick(Long id) { orders.stream().filter(o -> o.getId() == id).findFirst().orElseThrow(); } // pickThrowsWhenOrderIsNotFound
    void swipe(String card) { if (byCard.get(card) == null) throw new Alert(); } // swipeThrowsWhenCardIsUnknown
    void post(String word) { if (banned.contains(word)) throw new Alert(); } // postThrowsWhenWordIsInBanned
    void enter(String email) { members.findOneByEmailIgnoreCase(email).ifPresent(m -> { if (m.isSuspended()) throw new Alert(); }); } // enterThrowsWhenMemberIsSuspended
    void lend(Member member) { if (member != null && !member.hasCard()) throw new Alert(); } // lendThrowsWhenMemberHasNoCard
    void edit(Member member, Order order) { if (!rules.canEditOrder(member, order)) throw new Alert(); } // editThrowsWhenMemberCannotEditOrder
    void view(Member member, Order order) { if (order.isOwnedBy(member)) print(1); else throw new Alert(); } // viewThrowsWhenOrderIsNotOwnedByMember
    void logIn(String password) { if (!rules.matches(password, "x")) throw new Alert(); } // logInThrowsWhenPasswordDoesNotMatch
    void ship(Order order) { if (Status.PAID != order.getStatus()) throw new Alert(); } // shipThrowsWhenStatusIsNotPaid
    void renew(Order order) { if (!Boolean.TRUE.equals(order.getActive())) throw new Alert(); } // renewThrowsWhenOrderIsNotActive
    void pay(Payment payment) { if (payment.amount().compareTo(BigDecimal.ZERO) <= 0) throw new Alert(); } // payThrowsWhenAmountIsNotPositive
    void draw(BigDecimal amount, BigDecimal balance) { if (amount.compareTo(balance) > 0) throw new Alert(); } // drawThrowsWhenAmountExceedsBalance
    void extend(Order order) { if (order.getDueDate().isBefore(LocalDate.now())) throw new Alert(); } // extendThrowsWhenDueDateIsInThePast
    void plan(Instant start, Instant end) { if (!end.isAfter(start)) throw new Alert(); } // planThrowsWhenEndIsNotAfterStart
    void rename(String name) { if (name == null || name.trim().isEmpty()) throw new Alert(); } // renameThrowsWhenNameIsBlank
    void label(String text) { if (text.length() > 20) throw new Alert(); } // labelThrowsWhenTextIsTooLong
    void code(String zip) { if (!zip.matches("[0-9]+")) throw new Alert(); } // codeThrowsWhenZipHasInvalidFormat
    void secure(String password) { if (!password.matches(".*\\d.*")) throw new Alert(); } // secureThrowsWhenPasswordHasNoDigit
    void queue(Long id) { if (orders.stream().anyMatch(o -> o.getId() == id)) throw new Alert(); } // queueThrowsWhenOrderAlreadyExists
    void swap(Member oldMember, Member newMember) { if (oldMember.isSuspended() || newMember.isSuspended()) throw new Alert(); } // swapThrowsWhenMemberIsSuspended
    void pin(String pin) { if (pin.length() < 4 || pin.length() > 8) throw new Alert(); } // pinThrowsWhenPinHasInvalidLength
    void scan(String token) { try { Base64.getDecoder().decode(token); } catch (IllegalArgumentException e) { throw new Alert("Scan failed"); } } // scanThrowsWhenTokenIsInvalid
    void sit(Table table) { if (table.getGuests().stream().noneMatch(Member::hasCard)) throw new Alert(); } // sitThrowsWhenTableDoesNotHaveGuest
    void drop(Member member, String nick) { if (!member.getNick().equals(nick)) throw new ForbiddenException(); } // dropThrowsWhenUserIsNotOwner
    void lodge(Table table, Member member) { if (table.getGuests().contains(member)) throw new Alert(); if (closed) state++; } // lodgeThrowsWhenMemberIsInGuests
    void link(String url) { try { new java.net.URL(url); } catch (java.net.MalformedURLException e) { throw new Alert(); } if (closed) state++; } // linkThrowsWhenUrlIsMalformed
    void park() { boolean spotIsBooked = state * 2 == 6; if (spotIsBooked) throw new Alert(); } // parkThrowsWhenSpotIsBooked
    void amend(Order order, Member member) { if (!order.canBeChangedBy(member)) throw new Alert(); } // amendThrowsWhenOrderCannotBeChangedByMember
    void erase(Order order) { boolean canBeDeleted = rules.rank() % 2 == 0; if (!canBeDeleted) throw new Alert(); } // eraseThrowsWhenCannotBeDeleted
    void signIn(String credentials) { if (!rules.matches(credentials, "x")) throw new Alert(); } // signInThrowsWhenCredentialsDoNotMatch
    void nap() { if (closed) throw new Alert("Le club est ouvert"); } // napThrowsWhenClosed
    void tally() { if (closed) throw new Alert("From and size"); } // tallyThrowsWhenClosed
    void list(Integer first, Integer last) { if (first == null && last == null) throw new Alert(); } // listThrowsWhenFirstAndLastAreNull
    void rate(int stars) { if (stars < 1 || stars > 5) throw new Alert(); } // rateThrowsWhenStarsIsOutOfRange
    void remind(String text) { try { pager.page(text.trim()); } catch (IOException e) { throw new Alert(); } } // remindThrowsWhenPageFails
    void visit() { if (closed) throw new Alert("the club is closed"); } // visitThrowsWhenClubIsClosed
    void step() { if (state * 2 == 6) throw new Alert("Unexpected step", "club", "badstep"); } // stepRejectsUnexpectedStep
    void book() { if (state * 2 == 6) throw new SeatAlreadyBookedException(); } // bookThrowsWhenSeatIsAlreadyBooked
    void sort(int a) { if (a % 2 == 0) throw new Alert("Cannot sort members of several clubs into one list for any season"); } // sortRejectsMembersOfSeveralClubsIntoOneList
    void expel(long id) { if (repository.existsByMemberId(id)) throw new Alert(); } // expelThrowsWhenOrderExistsForMember
    void dub(Member member, String nick) { if (!nick.equals(member.getNick()) && members.existsByClubIdAndNick(1, nick)) throw new Alert(); } // dubThrowsWhenNickIsTaken
    void bill(Status status) { List<Order> due = repository.findAllByStatus(status); if (due.isEmpty()) throw new Alert(); } // billThrowsWhenNoOrderIsFound
    void pack(List<String> items) { if (items.isEmpty()) throw new Alert(); } // packThrowsWhenItemsAreEmpty
    void tag(Set<String> tags, String tag) { if (!tags.contains(tag)) throw new Alert(); } // tagThrowsWhenTagIsUnknown
    void dial(String number) { String[] parts = number.split("-"); if (parts.length == 1) throw new Alert("Area code must be given"); } // dialThrowsWhenAreaCodeIsMissing
    void wire(java.sql.Connection conn) { if (conn == null) throw new Alert(); } // wireThrowsWhenConnectionIsNull
    void reschedule(int a) { if (a % 2 == 0) throw new Alert("Replacement lesson should take place later"); } // rescheduleThrowsWhenReplacementLessonDoesNotTakePlaceLater
    void track(Order order, Member member) { if (!order.getBuyer().getId().equals(member.getId())) throw new Alert(); } // trackThrowsWhenOrderBelongsToAnotherBuyer
    void chat(Order order, Member member) { if (order.getBuyer() == member || order.getSeller() == member) state++; else throw new Alert(); } // chatThrowsWhenOrderBelongsToAnotherUser
    void show(Member member, Long guestId) { if (!member.getId().equals(guestId)) throw new Alert(); } // showThrowsWhenMemberIdDiffersFromGuestId
    void vote(Member member) { if (!rules.isMemberAllowedToVote(member, 1)) throw new Alert(); } // voteThrowsWhenMemberIsNotAllowedToVote
    void tap(String card, Member member) { if (!rules.isValidCard(card, member)) throw new Alert(); } // tapThrowsWhenCardIsNotValid
    void open(String path) { if (path.startsWith("/") || path.endsWith("/")) throw new Alert(); } // openThrowsWhenPathStartsWithSlashOrEndsWithSlash
    void promote(Member member) { if (member.isSuspended() && rules.rank() % 2 == 0) throw new Alert(); } // promoteThrowsWhenMemberIsSuspended
    void sign(String kind) { if (kind.equals("full")) state++; else if ("half".equals(kind)) state--; else throw new Alert(); } // signThrowsWhenKindIsUnknown
    void file(Order order) { switch (order.getStatus()) { case OPEN: break; default: throw new Alert(); } } // fileThrowsWhenStatusIsUnsupported
    void seat(Object guest) { if (guest instanceof Member) state++; else if (guest instanceof String) state--; else throw new Alert(); } // seatThrowsWhenGuestIsOfUnsupportedType
    void enrol(String email) { if (members.countByEmail(email) > 0) throw new Alert(); } // enrolThrowsWhenEmailIsTaken
    void ban(Member member) { if (!member.hasRole("ROLE_ADMIN")) throw new Alert(); } // banThrowsWhenMemberIsNotAdmin
    int peek(Order order) { if (order.getStatus() == Status.OPEN) { return 1; } throw new Alert(); } // peekThrowsWhenStatusIsNotOpen
    static void find() { Member member = current(); if (member == null) throw new Alert("Default member is not set"); } // findThrowsWhenDefaultMemberIsNotSet
    void recall(String name) { try { Class.forName(name); } catch (ClassNotFoundException e) { throw new Alert("Lookup failed"); } } // recallThrowsWhenClassIsNotFound
    void lock(String email) { Member savedMember = members.findOneByEmailIgnoreCase(email).orElseThrow(); } // lockThrowsWhenMemberIsNotFound
    void send(long id) { Order fromOrder = repository.findById(id).orElseThrow(); } // sendThrowsWhenFromOrderIsNotFound
    void quote(String requestStr) { if (requestStr == null) throw new Alert(); } // quoteThrowsWhenRequestIsNull
    void staff(List<Member> guards) { if (guards.size() > 3) throw new Alert(); } // staffThrowsWhenThereAreTooManyGuards
    void span(Instant start, Instant end) { if (end.equals(start) || end.isBefore(start)) throw new Alert(); } // spanThrowsWhenEndIsNotAfterStart
    void mount(String path) { if (path.startsWith("/") || path.startsWith(".")) throw new Alert(); } // mountThrowsWhenPathStartsWithSlashOrDot
    void admit(String card) { try { rules.rank(); } catch (ExpiredCardException e) { throw new Alert(); } } // admitThrowsWhenCardIsExpired
    Member next() { if (state * 2 == 6) throw new NoSuchElementException(); return null; } // nextThrowsWhenNoElementIsLeft
    void close() { throw new Alert("not supported"); } // closeIsUnsupported
    void limit(int minimumNumberOfGuests, int maximumNumberOfGuests) { if (minimumNumberOfGuests > maximumNumberOfGuests) throw new Alert(); } // limitThrowsWhenMinimumNumberOfGuestsExceedsMaximumNumberOfGuests
    void trust(boolean verified) { if (!verified) throw new Alert(); } // trustThrowsWhenNotVerified
    void bind(java.lang.reflect.Field field) { if (java.lang.reflect.Modifier.isFinal(field.getModifiers())) throw new Alert(); } // bindThrowsWhenFieldIsFinal
    void make(Class<?> type) { try { type.getConstructor(); } catch (NoSuchMethodException e) { throw new Alert(); } } // makeThrowsWhenConstructorIsMissing
    void archive(long id) { repository.findActiveById(id).orElseThrow(); } // archiveThrowsWhenOrderIsNotFound
    void reuse(String rawPassword) { if (rules.matches(rawPassword, "x")) throw new Alert(); } // reuseThrowsWhenNewPasswordIsSameAsCurrent
    void settle(String method) { if (!"CASH".equals(method) && !"GIFT_CARD".equals(method)) throw new Alert(); } // settleThrowsWhenMethodIsUnsupported
    void load(int version) { if (version != SUPPORTED_VERSION) throw new Alert(); } // loadThrowsWhenVersionIsNotSupported
    void wrap(Exception e) { if (e instanceof IOException) throw new Alert(); } // wrapThrowsWhenCauseIsIOException
    void list(Order order) { if (Boolean.FALSE.equals(order.getStock())) throw new Alert(); } // listThrowsWhenOrderStockIsFalse
    void clear(Table table) { if (!table.getGuests().isEmpty()) throw new Alert(); } // clearThrowsWhenTableHasGuests
    void unseat(Table table, Member member) { if (!table.getGuests().contains(member)) throw new Alert(); } // unseatThrowsWhenMemberIsNotInTable
    void revive(Status status, Status newStatus) { if (status == Status.CLOSED && newStatus == Status.OPEN) throw new Alert(); } // reviveThrowsWhenStatusChangesFromClosedToOpen
    void serve(Table table) { boolean isCarded = table.getGuests().stream().anyMatch(Member::hasCard); if (isCarded) throw new Alert(); } // serveThrowsWhenTableIsCarded
    int grade(String kind) { if (kind.equals("full")) return 1; if (kind.equals("half")) return 2; throw new Alert(); } // gradeThrowsWhenKindIsUnknown
    void reset(String name) { try { Status.valueOf(name); } catch (IllegalArgumentException e) { throw new Alert(); } if (closed) state++; } // resetThrowsWhenStatusIsUnknown
    void fill(byte[] b) { if (b == null) throw new Alert(); } // fillThrowsWhenArrayIsNull
    void refund() { throw new Alert(); } // refundAlwaysThrowsAlert

    // In these, the nearest condition is not the reason, or is not true of what the test passes.

    void alarm(String text) { try { pager.page(text); pager.flush(); } catch (IOException e) { throw new Alert(); } } // alarmThrowsAlert
    void shrink(int size) { size -= 4; if (size < 0) throw new Alert(); } // shrinkThrowsAlert
    void scale(double factor) { if (!(factor >= 0)) throw new Alert(); } // scaleThrowsAlert
    void route(Status status) { if (status == Status.OPEN) state++; else if (state % 2 == 0) state--; else throw new Alert(); } // routeThrowsAlert
    void rekey(String password) { if (rules.matches(password, "x")) state = Integer.parseInt(password); throw new Alert("Keys are frozen"); } // rekeyThrowsWhenKeysAreFrozen
    void seek(int[] seats) { if (seats != null) { for (int seat : seats) if (seat == 0) return; throw new Alert(); } } // seekThrowsAlert
}
