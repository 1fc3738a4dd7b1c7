package lowtide.connectors;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lowtide.host.Patches;
import lowtide.runner.Session;
import lowtide.translation.Unsupported;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.ValueProvider;
import org.apache.beam.sdk.values.PInput;

/** Ends a run as unsupported at a connector that has no stand-in, before it touches anything. */
public final class Refusals {
  private static final String IO = "org.apache.beam.sdk.io.";

  /**
   * @param prefix how its classes' names go on after {@link #IO}
   * @param host the end of its usual host's name, or "" if the program must name one
   * @param option the pipeline option that points it elsewhere
   * @param variable the environment variable that does so
   */
  private record Connector(
      String prefix, String name, String host, String option, String variable) {
    Connector(String prefix, String name, String host) {
      this(prefix, name, host, "", "");
    }
  }

  private static final String GOOGLE = ".googleapis.com";
  private static final Connector GCS =
      new Connector("", "Cloud Storage", "storage" + GOOGLE, "gcsEndpoint", "");
  private static final Connector AWS = new Connector("aws", "AWS", "amazonaws.com", "endpoint", "");
  private static final Connector AZURE =
      new Connector("azure.", "Azure", "windows.net", "blobServiceEndpoint", "");

  private static final List<Connector> CONNECTORS =
      List.of(
          new Connector("gcp.bigquery.", "BigQueryIO", "bigquery" + GOOGLE, "bigQueryEndpoint", ""),
          new Connector(
              "gcp.spanner.", "SpannerIO", "spanner" + GOOGLE, "", "SPANNER_EMULATOR_HOST"),
          new Connector(
              "gcp.bigtable.", "BigtableIO", "bigtable" + GOOGLE, "", "BIGTABLE_EMULATOR_HOST"),
          new Connector("gcp.datastore.", "DatastoreIO", "datastore" + GOOGLE),
          new Connector(
              "gcp.firestore.",
              "FirestoreIO",
              "firestore" + GOOGLE,
              "emulatorHost",
              "FIRESTORE_EMULATOR_HOST"),
          new Connector("gcp.healthcare.", "Cloud Healthcare", "healthcare" + GOOGLE),
          new Connector("gcp.pubsublite.", "PubsubLiteIO", "pubsublite" + GOOGLE),
          new Connector("googleads.", "GoogleAdsIO", "googleads" + GOOGLE),
          new Connector("kinesis.", "KinesisIO", "amazonaws.com"),
          new Connector("snowflake.", "SnowflakeIO", "snowflakecomputing.com"),
          AWS,
          AZURE,
          new Connector("jdbc.", "JdbcIO", ""),
          new Connector("mongodb.", "MongoDbIO", ""),
          new Connector("cassandra.", "CassandraIO", ""),
          new Connector("clickhouse.", "ClickHouseIO", ""),
          new Connector("elasticsearch.", "ElasticsearchIO", ""),
          new Connector("mqtt.", "MqttIO", ""),
          new Connector("neo4j.", "Neo4jIO", ""),
          new Connector("pulsar.", "PulsarIO", ""),
          new Connector("rabbitmq.", "RabbitMqIO", ""),
          new Connector("redis.", "RedisIO", ""),
          new Connector("singlestore.", "SingleStoreIO", ""));

  private static final Pattern ENDPOINT_FIELD =
      Pattern.compile("(?i).*(url|uri|hosts?|endpoint|addresses)");
  private static final int DEEPEST_FIELD = 5;

  /** The full names of the connectors that may run, and with them all their parts. */
  private static final List<String> ADMITTED = new ArrayList<>();

  private static PipelineOptions latestOptions;

  private Refusals() {}

  static void install() {
    refuseFiles("org.apache.beam.sdk.extensions.gcp.storage.GcsFileSystem", GCS, "gs://");
    refuseFiles(IO + "aws2.s3.S3FileSystem", AWS, "s3://");
    refuseFiles(IO + "azure.blobstore.AzureBlobStoreFileSystem", AZURE, "azfs://");
  }

  static void forget() {
    ADMITTED.clear();
    latestOptions = null;
  }

  private static void refuseFiles(String type, Connector connector, String scheme) {
    for (String method : List.of("match", "create", "open", "copy", "rename", "delete")) {
      Patches.add(
          type,
          method + "(",
          (self, arguments) -> {
            check(
                connector,
                Services.transform(),
                "a path in " + scheme + ", on " + connector.name(),
                List.of());
            return Patches.PROCEED;
          });
    }
  }

  /** The pipeline is about to expand this transform. */
  public static void applying(String name, Object input, Object transform) {
    latestOptions = ((PInput) input).getPipeline().getOptions();
    String type = transform.getClass().getName();
    if (!type.startsWith(IO) || ADMITTED.stream().anyMatch(it -> name.startsWith(it + "/"))) {
      return;
    }
    for (Connector connector : CONNECTORS) {
      if (type.startsWith(IO + connector.prefix())) {
        List<String> endpoints = new ArrayList<>();
        findEndpoints(transform, "", DEEPEST_FIELD, endpoints);
        check(connector, name, connector.name(), endpoints);
        ADMITTED.add(name);
      }
    }
  }

  private static void check(Connector connector, String transform, String what, List<String> own) {
    List<String> allowed = Session.hosted().request().allowedHosts();
    List<String> hosts =
        Stream.concat(own.stream(), redirections(connector)).map(Hosts::of).toList();
    boolean usual = !connector.host().isEmpty();
    if (hosts.stream().anyMatch(it -> Hosts.isReachable(it, allowed))
        || (usual
            ? allowed.stream().anyMatch(it -> it.endsWith(connector.host()))
            : hosts.isEmpty())) {
      return;
    }
    String host = usual ? connector.host() : hosts.get(0);
    throw Session.hosted()
        .refuse(
            new Unsupported(
                transform,
                (transform.isEmpty() ? "the program" : "'" + transform + "'")
                    + " uses "
                    + what
                    + " at "
                    + host
                    + ", which has no stand-in for Java. Point it at a server on loopback, or let"
                    + " it through with --allow-host "
                    + host));
  }

  private static Stream<String> redirections(Connector connector) {
    // Options print what has been set, one to a line, and their interface need not be there.
    Stream<String> set =
        connector.option().isEmpty()
            ? Stream.of()
            : Pattern.compile("(?m)^\\s*" + connector.option() + ": (.+)")
                .matcher(String.valueOf(latestOptions))
                .results()
                .map(it -> it.group(1));
    return Stream.concat(set, Stream.ofNullable(System.getenv(connector.variable())));
  }

  /** A test's own services count as an endpoint on loopback, and so does an embedded database. */
  private static void findEndpoints(Object value, String field, int depth, List<String> into) {
    if (value == null) {
      return;
    }
    String type = value.getClass().getName();
    if (value instanceof ValueProvider<?> provider) {
      findEndpoints(provider.isAccessible() ? provider.get() : null, field, depth, into);
    } else if (value instanceof Collection<?> items) {
      items.forEach(item -> findEndpoints(item, field, depth, into));
    } else if (value instanceof String || value instanceof URI) {
      String text = value.toString();
      if (ENDPOINT_FIELD.matcher(field).matches() && !text.isEmpty()) {
        into.add(text.startsWith("jdbc:") && !text.matches(".*(//|:@).*") ? "localhost" : text);
      }
    } else if (field.matches("bigQueryServices|serviceFactory")
        && !type.matches(".*(ServicesImpl|BigtableServiceFactory)")) {
      into.add("localhost");
    } else if (depth > 0 && type.startsWith(IO)) {
      for (Class<?> at = value.getClass(); at.getName().startsWith(IO); at = at.getSuperclass()) {
        for (Field each : at.getDeclaredFields()) {
          if (!Modifier.isStatic(each.getModifiers())) {
            findEndpoints(Members.get(value, each.getName()), each.getName(), depth - 1, into);
          }
        }
      }
    }
  }
}
