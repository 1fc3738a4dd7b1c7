package lowtide.inspection;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import lowtide.determinism.Determinism;
import lowtide.determinism.UserCode;
import lowtide.host.Stacks;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.joda.time.Instant;

/**
 * An element as text that is the same for equal elements: see Sighting in engine/events/events.h.
 *
 * <p>A list counts as a multiset, for it is often a group. An object shows its fields, so that none
 * of the user's own methods runs.
 */
public final class ElementText {
  private static final int MOST_ITEMS = 100_000;
  private static final int MOST_READABLE_ITEMS = 30;
  private static final int READABLE_LENGTH = 80;
  private static final int MOST_DEPTH = 40;

  /** Its message says why. */
  static final class Uncomparable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Uncomparable(String reason) {
      super(reason, null, false, false);
    }
  }

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          for (Class<?> at = type;
              at != null && !at.getModule().isNamed();
              at = at.getSuperclass()) {
            for (Field field : at.getDeclaredFields()) {
              boolean isData =
                  (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                      && !field.isSynthetic();
              if (isData && !CACHE.matcher(field.getName()).matches() && field.trySetAccessible()) {
                fields.add(field);
              }
            }
          }
          fields.sort(Comparator.comparing(Field::getName));
          return fields;
        }
      };

  /** The fields of these hold caches, or forms that differ between equal values. */
  private static final ClassValue<Boolean> SHOWS_ITSELF =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type.getName()
                  .matches(
                      "(org\\.joda|org\\.apache\\.avro|com\\.fasterxml|com\\.google\\.gson)\\..*"
                          + "|.*\\.protobuf\\.AbstractMessage")
              || (type.getSuperclass() != null && get(type.getSuperclass()));
        }
      };

  private static final Pattern FRAME =
      Pattern.compile(
          "\\(\\w+\\.\\w+:\\d+\\)|\\((Unknown Source|Native Method)\\)|\\.{3} \\d+ more");
  private static final Pattern LAMBDA = Pattern.compile("\\$\\$Lambda.*");
  private static final Pattern CACHE = Pattern.compile("(?i)(memoized|cached).*|hash(code)?");

  private final boolean keepsOrder;
  private int itemsLeft;
  private int depth;

  private ElementText(int mostItems, boolean keepsOrder) {
    this.keepsOrder = keepsOrder;
    itemsLeft = mostItems;
  }

  /** Throws Uncomparable. */
  static String of(Object value) {
    return new ElementText(MOST_ITEMS, false).outermost(value);
  }

  /** The same, but with each list in its own order. */
  static String inOrder(Object value) {
    return new ElementText(MOST_ITEMS, true).outermost(value);
  }

  /** A short text for people, the same in every run. */
  public static String readable(Object value) {
    try {
      String text = new ElementText(MOST_READABLE_ITEMS, false).outermost(value);
      return text.substring(0, Math.min(text.length(), READABLE_LENGTH));
    } catch (Uncomparable e) {
      return "<" + nameOf(value.getClass()) + ">";
    }
  }

  static boolean isScalar(Object value) {
    return value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof Character
        || value instanceof Enum
        || value instanceof Instant
        || (value instanceof Number && !value.getClass().getName().contains(".atomic."));
  }

  private String outermost(Object value) {
    return Determinism.outside(
        () -> {
          try {
            return text(value);
          } catch (Uncomparable e) {
            throw e;
          } catch (RuntimeException e) {
            throw new Uncomparable("reading an element throws " + e.getClass().getSimpleName());
          }
        });
  }

  private String text(Object value) {
    if (--itemsLeft < 0 || depth > MOST_DEPTH) {
      throw new Uncomparable("an element is too large");
    }
    if (value instanceof CharSequence) {
      return "'" + withoutCallers(value.toString()).replace("\\", "\\\\").replace("'", "\\'") + "'";
    }
    if (isScalar(value)) {
      String text = value instanceof Enum<?> constant ? constant.name() : String.valueOf(value);
      return value instanceof Number ? text.replace('E', 'e') : text;
    }
    depth++;
    String text = compound(value);
    depth--;
    return text;
  }

  private String compound(Object value) {
    if (value instanceof KV<?, ?> pair) {
      return "(" + text(pair.getKey()) + ", " + text(pair.getValue()) + ")";
    } else if (value instanceof StackTraceElement[] stack) {
      return text(Arrays.toString(stack));
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return text(bytes);
    } else if (value.getClass().isArray()) {
      return "("
          + String.join(
              ", ",
              texts(
                  IntStream.range(0, Array.getLength(value))
                      .mapToObj(at -> Array.get(value, at))
                      .toList()))
          + ")";
    } else if (value instanceof Map<?, ?> map) {
      return "{"
          + sorted(
              map.entrySet().stream()
                  .map(it -> text(it.getKey()) + ": " + text(it.getValue()))
                  .toList())
          + "}";
    } else if (value instanceof Row row) {
      return "("
          + row.getSchema().getFieldNames().stream()
              .map(name -> name + "=" + text(row.getValue(name)))
              .collect(Collectors.joining(", "))
          + ")";
    } else if (value instanceof CoGbkResult result) {
      return "("
          + String.join(
              ", ",
              texts(
                  result.getSchema().getTupleTagList().getAll().stream()
                      .<Object>map(result::getAll)
                      .toList()))
          + ")";
    } else if (value instanceof Optional<?> optional) {
      return text(optional.orElse(null));
    } else if (keepsOrder && value instanceof List<?> list) {
      return texts(list).toString();
    } else if (value instanceof Iterable<?> items
        && !(value instanceof Path)
        && (value instanceof Collection || !UserCode.owns(value.getClass()))) {
      return "[" + sorted(texts(items)) + "]";
    }
    return object(value);
  }

  private String object(Object value) {
    Class<?> type = value.getClass();
    if (!type.getModule().isNamed() && !SHOWS_ITSELF.get(type)) {
      return nameOf(type)
          + "("
          + FIELDS.get(type).stream()
              .map(field -> field.getName() + "=" + text(read(field, value)))
              .collect(Collectors.joining(", "))
          + ")";
    }
    String text = value.toString();
    if (!Stacks.withoutAddresses(text).equals(text)) {
      throw new Uncomparable("a " + nameOf(type) + " shows only its address");
    }
    return text;
  }

  /** A dead letter often holds a stack trace, whose frames depend on which steps were fused. */
  private static String withoutCallers(String text) {
    if (!text.contains(".java:")) {
      return text;
    }
    List<MatchResult> frames = FRAME.matcher(text).results().toList();
    return frames.size() < 2
        ? text
        : text.substring(0, frames.get(0).end())
            + text.substring(frames.get(frames.size() - 1).end());
  }

  private List<String> texts(Iterable<?> items) {
    List<String> texts = new ArrayList<>();
    items.forEach(item -> texts.add(text(item)));
    return texts;
  }

  private static String sorted(List<String> texts) {
    return texts.stream().sorted().collect(Collectors.joining(", "));
  }

  private static String nameOf(Class<?> type) {
    String name = LAMBDA.matcher(type.getName()).replaceFirst("");
    return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1)
        .replace("AutoValue_", "");
  }

  private static Object read(Field field, Object value) {
    try {
      return field.get(value);
    } catch (IllegalAccessException e) {
      throw new Uncomparable("a field of " + nameOf(value.getClass()) + " cannot be read");
    }
  }
}
