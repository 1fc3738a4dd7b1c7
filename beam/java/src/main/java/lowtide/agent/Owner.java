package lowtide.agent;

/** Whose class is being rewritten. */
enum Owner {
  JDK,
  LIBRARY,
  USER
}
