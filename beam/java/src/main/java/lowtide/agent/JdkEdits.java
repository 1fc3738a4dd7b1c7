package lowtide.agent;

import static lowtide.agent.Edit.Place.AFTER_CALL;
import static lowtide.agent.Edit.Place.AFTER_LOAD;
import static lowtide.agent.Edit.Place.BEFORE_CALL;
import static lowtide.agent.Edit.Place.ENTRY;
import static lowtide.agent.Edit.Place.GUARD;
import static lowtide.agent.Edit.Place.LOOP;
import static lowtide.agent.Edit.Place.RETURN;
import static lowtide.agent.Edit.Place.STATELESS_DRAW;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What is changed in the JDK's own classes. Some entries apply only to some versions. */
final class JdkEdits {
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String STRING = "Ljava/lang/String;";
  private static final String THREAD = "Ljava/lang/Thread;";
  private static final String FILE = "Ljava/io/File;";
  private static final String PATH = "Ljava/nio/file/Path;";
  private static final String USES_FILE = "Outside.usesFile(" + OBJECT + ")V";

  /** Their calls are rewritten as a library's are. Their readings of the clock are timeouts. */
  private static final String[] WAITING = {
    "java/io/PipedInputStream",
    "java/io/PipedOutputStream",
    "java/io/PipedReader",
    "java/io/PipedWriter",
    "java/util/Collections$SynchronizedCollection",
    "java/util/Collections$SynchronizedMap",
    "java/util/Timer",
    "java/util/concurrent/"
  };

  /** Their calls are rewritten too. They read the clock, or a salt, for their caller. */
  private static final String[] READING = {
    "java/time/Clock$System",
    "java/util/Date",
    "java/util/GregorianCalendar",
    "java/util/ImmutableCollections$MapN$",
    "java/util/ImmutableCollections$Set12",
    "java/util/ImmutableCollections$SetN$",
    "sun/util/locale/provider/CalendarProviderImpl"
  };

  private static final Map<String, List<Edit>> EDITS = new HashMap<>();
  private static List<Edit> current;

  static {
    threads();
    locks();
    chance();
    files();
    in("java/time/Clock");
    add("currentInstant(", RETURN, "Clocks.instant(Ljava/time/Instant;)Ljava/time/Instant;");
    in("java/lang/Enum");
    add("hashCode(", RETURN, "Hashes.ofEnum(ILjava/lang/Enum;)I", 0);
    in("sun/nio/ch/Net");
    add(
        "connect(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)",
        ENTRY,
        "Network.connects(Ljava/net/InetAddress;I)V",
        2,
        3);
    add("connect(", ENTRY, "Outside.usesSocket()V");
    add("bind(", ENTRY, "Outside.usesSocket()V");
    in("sun/nio/ch/DatagramChannelImpl");
    add(
        "send(Ljava/io/FileDescriptor;Ljava/nio/ByteBuffer;Ljava/net/InetSocketAddress;)",
        ENTRY,
        "Network.sends(Ljava/net/InetSocketAddress;)V",
        3);
    in("java/net/InetAddress");
    add("getAllByName0(" + STRING, ENTRY, "Network.looksUp(" + STRING + ")V", 0);
    in("java/lang/ProcessImpl");
    add("start(", RETURN, "Outside.started(Ljava/lang/Process;)Ljava/lang/Process;");
  }

  private JdkEdits() {}

  private static void threads() {
    in("java/lang/Thread");
    addAt("start(", BEFORE_CALL, "start0", "Threads.beforeStart(" + THREAD + ")V");
    add("exit(", ENTRY, "Threads.beforeExit()V");
    add("interrupt(", GUARD, "Waits.keepsInterrupt(" + THREAD + ")Z", 0);
    add("isInterrupted(", RETURN, "Waits.isInterrupted(Z" + THREAD + ")Z", 0);
    add("dispatchUncaughtException(", GUARD, "Unwinding.hides(Ljava/lang/Throwable;)Z", 1);
    add("nextThreadNum(", RETURN, "Threads.nextNumber(I)I");
    addAt("genThreadName(", AFTER_CALL, "next", "Threads.nextNumber(I)I");
    in("java/lang/VirtualThread");
    add("start(L", ENTRY, "Threads.beforeVirtualStart(" + THREAD + ")V", 0);
    String takesPool = "(Ljava/util/concurrent/ThreadPoolExecutor;)V";
    in("java/util/concurrent/ScheduledThreadPoolExecutor");
    add("delayedExecute(", ENTRY, "Pools.beforeTask" + takesPool, 0);
    in("java/util/concurrent/ThreadPoolExecutor");
    add("execute(", ENTRY, "Pools.beforeTask" + takesPool, 0);
    add("addWorker(", ENTRY, "Pools.beforeAddingWorker" + takesPool, 0);
    add("getTask(", ENTRY, "Pools.beforeTakingTask" + takesPool, 0);
    add("getTask(", RETURN, "Pools.afterTakingTask()V");
    // On JDK 17 it spins while another thread's task is on top of its own.
    in("java/util/concurrent/ForkJoinPool$WorkQueue");
    add("helpComplete(", LOOP, "Switches.spin()V");
    in("java/util/concurrent/Executors$DefaultThreadFactory");
    addAt("<init>(", AFTER_CALL, "getAndIncrement", "Pools.nextNumber(I)I");
  }

  private static void locks() {
    for (String kind : new String[] {"", "Long"}) {
      String name = "java/util/concurrent/locks/AbstractQueued" + kind + "Synchronizer";
      in(name);
      String slot = kind.isEmpty() ? "4" : "5";
      addAt("acquire(L" + name, AFTER_LOAD, slot, "Unwinding.isInterruptible(Z)Z");
      addAt("acquire(L" + name, AFTER_CALL, "cancelAcquire", "Unwinding.check()V");
    }
    in("java/lang/InterruptedException");
    add("<init>(", RETURN, "Unwinding.check()V");
    in("java/lang/IllegalMonitorStateException");
    add("<init>(", RETURN, "Unwinding.check()V");
  }

  private static void chance() {
    in("java/util/Random");
    String state = "Ljava/util/concurrent/atomic/AtomicLong;";
    add("<init>()", RETURN, "Chance.seed(" + OBJECT + state + ")V", 0, Edit.RANDOM_STATE);
    add("next(", STATELESS_DRAW, "Chance.next(I)I", 1);
    in("java/util/SplittableRandom");
    addAt("<init>()", AFTER_CALL, "getAndAdd", "Chance.nextLong(J)J");
    for (String kind : new String[] {"L32X64MixRandom", "L64X128MixRandom"}) {
      for (String folder : new String[] {"jdk/random/", "jdk/internal/random/"}) {
        in(folder + kind);
        addAt("<init>()", AFTER_CALL, "getAndAdd", "Chance.nextLong(J)J");
      }
    }
    in("java/util/concurrent/ThreadLocalRandom");
    add("localInit(", RETURN, "Chance.reseedThread()V");
    add("nextSeed(", RETURN, "Chance.nextLong(J)J");
    in("java/security/SecureRandom");
    add("nextBytes([B)", GUARD, "Chance.fills(Ljava/security/SecureRandom;[B)Z", 0, 1);
  }

  private static void files() {
    in("java/io/FileInputStream");
    add("open(", ENTRY, "Outside.opensToRead(" + STRING + ")V", 1);
    in("java/io/FileOutputStream");
    add("open(", RETURN, "Outside.opensToWrite(" + STRING + ")V", 1);
    in("java/io/RandomAccessFile");
    add("open(", ENTRY, "Outside.opensInMode(" + STRING + "I)V", 1, 2);
    in("java/io/File");
    for (String use :
        "exists isFile isDirectory canRead length lastModified list normalizedList delete mkdir createNewFile"
            .split(" ")) {
      add(use + "()", ENTRY, USES_FILE, 0);
    }
    add("renameTo(", RETURN, "Outside.renamed(Z" + FILE + FILE + ")Z", 0, 1);
    add("getCanonicalPath(", RETURN, "Outside.canonical(" + STRING + FILE + ")" + STRING, 0);
    add("normalizedList(", RETURN, "Outside.listed([" + STRING + ")[" + STRING);
    add("lastModified(", RETURN, "FileTimes.lastModified(J" + FILE + ")J", 0);
    in("java/nio/file/Files");
    String time = "Ljava/nio/file/attribute/FileTime;";
    add("getLastModifiedTime(", RETURN, "FileTimes.lastModified(" + time + PATH + ")" + time, 0);
    in("sun/nio/fs/UnixPath");
    add("toRealPath(", RETURN, "Outside.canonical(" + PATH + PATH + ")" + PATH, 0);
    in("sun/nio/fs/UnixFileSystemProvider");
    for (String use :
        "checkAccess exists isDirectory isRegularFile readAttributes readAttributesIfExists newDirectoryStream createDirectory implDelete"
            .split(" ")) {
      add(use + "(", ENTRY, USES_FILE, 1);
    }
    for (String open : new String[] {"newByteChannel(", "newFileChannel("}) {
      add(open, ENTRY, "Outside.opensChannel(" + PATH + "Ljava/util/Set;)V", 1, 2);
    }
    add(
        "copy(",
        RETURN,
        "Outside.copies(" + PATH + PATH + "[Ljava/nio/file/CopyOption;)V",
        1,
        2,
        3);
    add("move(", RETURN, "Outside.renamed(" + OBJECT + OBJECT + ")V", 1, 2);
  }

  private static void in(String className) {
    current = new ArrayList<>();
    EDITS.put(className, current);
  }

  private static void add(String method, Edit.Place place, String hook, int... slots) {
    current.add(new Edit(method, place, null, Hook.of(hook), slots));
  }

  private static void addAt(String method, Edit.Place place, String at, String hook) {
    current.add(new Edit(method, place, at, Hook.of(hook)));
  }

  static boolean covers(String className) {
    return EDITS.containsKey(className)
        || (waits(className) && !className.startsWith("java/util/concurrent/atomic/"))
        || startsWithAny(className, READING);
  }

  static boolean waits(String className) {
    return className.equals("java/lang/Thread")
        || (startsWithAny(className, WAITING)
            && !className.startsWith("java/util/concurrent/ConcurrentHashMap$"));
  }

  static boolean rewritesCalls(String className, String methodName) {
    if (className.equals("java/lang/Thread")) {
      return methodName.equals("join") || methodName.equals("run");
    }
    return !methodName.equals("<clinit>")
        && (waits(className) || startsWithAny(className, READING));
  }

  static List<Edit> of(String className, String nameAndDescriptor) {
    List<Edit> edits = new ArrayList<>();
    for (Edit edit : EDITS.getOrDefault(className, edits)) {
      if (nameAndDescriptor.startsWith(edit.method())) {
        edits.add(edit);
      }
    }
    return edits;
  }

  /** Programs keep futures in sets and maps, and go through them in that order. */
  static boolean getsHash(String className) {
    return className.equals("java/util/concurrent/CompletableFuture")
        || className.equals("java/util/concurrent/FutureTask")
        || className.equals("java/util/concurrent/ForkJoinTask");
  }

  static boolean hasEdits(String className) {
    return EDITS.containsKey(className) || getsHash(className);
  }

  private static boolean startsWithAny(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
