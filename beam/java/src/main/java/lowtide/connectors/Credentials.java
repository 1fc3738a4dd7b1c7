package lowtide.connectors;

import java.io.IOException;
import lowtide.host.Patches;

/** Keeps cloud libraries from looking for credentials, a project or a metadata server. */
final class Credentials {
  private static final String GCP = "org.apache.beam.sdk.extensions.gcp.";

  private Credentials() {}

  static void install() {
    answer(GCP + "auth.GcpCredentialFactory", "getCredential(", null);
    answer(GCP + "options.GcpOptions$DefaultProjectFactory", "create(", null);
    answer(GCP + "util.GceMetadataUtil", "fetchMetadata(", "");
    answer("com.google.cloud.MetadataConfig", "getAttribute(", null);
    answer("org.apache.beam.sdk.io.aws2.options.AwsOptions$AwsRegionFactory", "create(", null);
    // It would check the bucket, or make one.
    Patches.add(
        GCP + "options.GcpOptions$GcpTempLocationFactory",
        "create(",
        (self, arguments) -> Members.call(arguments[0], "getTempLocation"));
    Patches.add(
        "com.google.auth.oauth2.DefaultCredentialsProvider",
        "getDefaultCredentials(",
        (self, arguments) -> {
          throw new IOException("A run of Lowtide has no application default credentials");
        });
    System.setProperty("aws.disableEc2Metadata", "true");
    System.setProperty("com.amazonaws.sdk.disableEc2Metadata", "true");
  }

  private static void answer(String type, String method, Object answer) {
    Patches.add(type, method, (self, arguments) -> answer);
  }
}
