package lowtide.junit;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Reads each test's outcome from a sweep's JSON, and from its JUnit XML, which has the words. */
final class SweepReport {
  private static final String SKIPPED = "the test was skipped: ";

  private SweepReport() {}

  /** Both list the tests in one order. */
  static Map<String, Outcome> read(JsonNode report, Path xml) throws IOException {
    NodeList suites;
    try {
      suites =
          DocumentBuilderFactory.newDefaultInstance()
              .newDocumentBuilder()
              .parse(xml.toFile())
              .getElementsByTagName("testsuite");
    } catch (ParserConfigurationException | SAXException e) {
      throw new IOException(xml + " cannot be read", e);
    }
    Map<String, Outcome> outcomes = new HashMap<>();
    for (int at = 0; at < suites.getLength(); at++) {
      JsonNode input = report.get("inputs").get(at);
      outcomes.put(input.get("path").asText(), outcomeOf(input, (Element) suites.item(at)));
    }
    return outcomes;
  }

  private static Outcome outcomeOf(JsonNode input, Element suite) {
    String failures = textOf(suite, "failure") + textOf(suite, "error");
    if (!failures.isEmpty()) {
      return new Outcome(
          Outcome.Kind.FAILED,
          failures
              + "It ran in "
              + Path.of("").toAbsolutePath()
              + ", with JAVA_HOME="
              + System.getProperty("java.home"));
    }
    long runs = 0;
    for (JsonNode count : input.get("verdicts")) {
      runs += count.asLong();
    }
    for (JsonNode note : input.get("notes")) {
      String text = note.get("text").asText();
      if (text.startsWith(SKIPPED) && note.get("runs").asLong() >= runs) {
        return new Outcome(Outcome.Kind.SKIPPED, text.substring(SKIPPED.length()));
      }
    }
    String heading = "lowtide: " + input.get("path").asText() + " passed with " + runs + " seeds\n";
    return new Outcome(
        Outcome.Kind.PASSED, heading + textOf(suite, "skipped") + textOf(suite, "system-out"));
  }

  private static String textOf(Element suite, String tag) {
    StringBuilder text = new StringBuilder();
    NodeList found = suite.getElementsByTagName(tag);
    for (int at = 0; at < found.getLength(); at++) {
      text.append(found.item(at).getTextContent().strip()).append('\n');
    }
    return text.toString();
  }
}
