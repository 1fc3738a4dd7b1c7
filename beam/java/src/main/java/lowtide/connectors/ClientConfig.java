package lowtide.connectors;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/** The settings that a Kafka client was made with. */
final class ClientConfig {
  private final Map<String, Object> settings = new HashMap<>();
  private final Object[] arguments;

  /** Those of its constructor: the settings, and perhaps a serializer for keys and for values. */
  ClientConfig(Object[] arguments) {
    this.arguments = arguments;
    ((Map<?, ?>) arguments[0]).forEach((name, value) -> settings.put(name.toString(), value));
  }

  String text(String name, String otherwise) {
    return settings.get(name) == null ? otherwise : settings.get(name).toString().trim();
  }

  Serializer<Object> serializer(boolean ofKeys) {
    return coder(ofKeys, "serializer");
  }

  Deserializer<Object> deserializer(boolean ofKeys) {
    return coder(ofKeys, "deserializer");
  }

  @SuppressWarnings("unchecked")
  private <T> T coder(boolean ofKeys, String kind) {
    int at = ofKeys ? 1 : 2;
    if (arguments.length > at && arguments[at] != null) {
      return (T) arguments[at];
    }
    String name = (ofKeys ? "key." : "value.") + kind;
    if (settings.get(name) == null) {
      throw new KafkaException("Missing required configuration " + name);
    }
    Object made =
        Members.make(settings.get(name) instanceof Class<?> type ? type.getName() : text(name, ""));
    if (made instanceof Serializer<?> serializer && kind.equals("serializer")) {
      serializer.configure(settings, ofKeys);
    } else {
      ((Deserializer<?>) made).configure(settings, ofKeys);
    }
    return (T) made;
  }
}
