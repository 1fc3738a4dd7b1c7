package lowtide.agent;

/**
 * A call of a hook, to be put into methods of the JDK.
 *
 * @param method how the name and descriptor of those methods begin
 * @param at the name of the method called, or the slot loaded, for the places that need one
 * @param slots the local variables that are the hook's last arguments. Before them comes the value
 *     on top of the stack, if the hook takes one more.
 */
record Edit(String method, Place place, String at, Hook hook, int... slots) {
  /** In place of a slot: the state of this Random. */
  static final int RANDOM_STATE = -1;

  enum Place {
    ENTRY,
    /** At the entry. If the hook answers true, the method returns. */
    GUARD,
    /** At the entry. The hook answers for a Random that is stateless. */
    STATELESS_DRAW,
    RETURN,
    /** The hook gets the receiver of a call that has no arguments. */
    BEFORE_CALL,
    AFTER_CALL,
    AFTER_LOAD,
    /** Before each jump backwards. */
    LOOP
  }
}
