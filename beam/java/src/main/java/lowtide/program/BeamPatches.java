package lowtide.program;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import lowtide.LowtideRunner;
import lowtide.connectors.Refusals;
import lowtide.determinism.Threads;
import lowtide.host.Patches;
import lowtide.host.Stacks;
import lowtide.runner.Session;
import lowtide.translation.Unsupported;
import lowtide.translation.UserTransforms;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsValidator;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.util.ShardedKey;
import org.apache.beam.sdk.values.KV;
import org.junit.runners.model.Statement;

/** Where Beam and JUnit are changed, so that an unchanged program runs on Lowtide and repeats. */
final class BeamPatches {
  private static final String SDK = "org.apache.beam.sdk.";

  private BeamPatches() {}

  /** No patch may mention a patched class here, or that would be loaded too soon. */
  static void install() {
    Patches.add(
        SDK + "PipelineRunner",
        "fromOptions(",
        (self, arguments) -> Bodies.runnerFor(arguments[0]));
    Patches.add(
        SDK + "options.PipelineOptions$DirectRunner",
        "create(",
        (self, arguments) -> Bodies.defaultRunner());
    Patches.add(
        "org.apache.beam.runners.",
        "run(Lorg/apache/beam/sdk/Pipeline;)",
        (self, arguments) -> Bodies.refuseRunner(self));
    Patches.add(
        SDK + "runners.TransformHierarchy",
        "pushNode(",
        (self, arguments) -> {
          UserTransforms.applying((String) arguments[0]);
          Refusals.applying((String) arguments[0], arguments[1], arguments[2]);
          return Patches.PROCEED;
        });
    Patches.add(
        SDK + "schemas.SchemaCoder",
        "setSchemaIds(Lorg/apache/beam/sdk/schemas/Schema;)",
        (self, arguments) -> Bodies.nameSchema(arguments[0]));
    Patches.add(
        SDK + "transforms.GroupIntoBatches$WithShardedKey$1",
        "apply(Lorg/apache/beam/sdk/values/KV;)",
        (self, arguments) -> Bodies.withShardedKey(arguments[0]));
    Patches.add(
        SDK + "util.NameUtils",
        "approximateSimpleName(Ljava/lang/Class;Z)",
        (self, arguments) ->
            arguments[0] instanceof Class<?> type && type.isHidden()
                ? UserTransforms.nameOfLambda(type)
                : Patches.PROCEED);
    // It checks only Beam itself, and loads all of the portable model to do so.
    Patches.add(
        SDK + "util.construction.CoderTranslation",
        "verifyModelCodersRegistered(",
        (self, arguments) -> null);
    // A test's timeout is meant for real time, and simulated time runs through days.
    Patches.add(
        "org.junit.internal.runners.statements.FailOnTimeout",
        "evaluate(",
        (self, arguments) -> Bodies.withoutTimeout(self));
  }

  private static final class Bodies {
    private Bodies() {}

    static Object runnerFor(Object given) {
      PipelineOptions options = (PipelineOptions) given;
      PipelineOptionsValidator.validate(PipelineOptions.class, options);
      FileSystems.setDefaultPipelineOptions(options);
      return LowtideRunner.fromOptions(options);
    }

    static Object defaultRunner() {
      return LowtideRunner.class;
    }

    static Object refuseRunner(Object runner) {
      if (!(runner instanceof PipelineRunner)) {
        return Patches.PROCEED;
      }
      throw Session.hosted()
          .refuse(
              new Unsupported(
                  "",
                  "the program calls "
                      + runner.getClass().getSimpleName()
                      + ".run itself, which would not be simulated. Call Pipeline.run"));
    }

    /** Beam names a shard by its thread's id, which depends on what the JVM has run before. */
    static Object withShardedKey(Object given) {
      KV<?, ?> pair = (KV<?, ?>) given;
      long thread = Threads.id(Thread.currentThread());
      byte[] shard = ByteBuffer.allocate(Long.BYTES).putLong(thread).array();
      return KV.of(ShardedKey.of(pair.getKey(), shard), pair.getValue());
    }

    /** Beam draws a schema's id, caches coders by it, and puts it in records. */
    static Object nameSchema(Object given) {
      if (given instanceof Schema schema && schema.getUUID() == null) {
        schema.setUUID(
            UUID.nameUUIDFromBytes(
                Stacks.withoutAddresses(describe(schema)).getBytes(StandardCharsets.UTF_8)));
      }
      return Patches.PROCEED;
    }

    /** Two schemas of one name must have one coder, so their logical types' classes count too. */
    private static String describe(Schema schema) {
      return schema
          + schema.getFields().stream().map(field -> describe(field.getType())).toList().toString();
    }

    private static String describe(Schema.FieldType type) {
      if (type == null) {
        return "";
      }
      Schema.LogicalType<?, ?> logical = type.getLogicalType();
      return (logical == null
              ? ""
              : logical.getClass().getName()
                  + logical.getArgument()
                  + describe(logical.getBaseType()))
          + (type.getRowSchema() == null ? "" : describe(type.getRowSchema()))
          + describe(type.getCollectionElementType())
          + describe(type.getMapKeyType())
          + describe(type.getMapValueType());
    }

    static Object withoutTimeout(Object statement) throws Throwable {
      ((Statement) BeamStatics.field(statement.getClass(), "originalStatement").get(statement))
          .evaluate();
      return null;
    }
  }
}
