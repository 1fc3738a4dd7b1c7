package lowtide.translation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.DoFnSchemaInformation;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;

/** A ParDo as each of its instances needs it. The main output's tag comes first. */
public record ParDoSpec(
    byte[] serializedFn,
    DoFnSignature signature,
    DoFnSchemaInformation schemas,
    List<TupleTag<?>> tags,
    Map<String, PCollectionView<?>> views,
    List<TimerFamily> timers) {

  /** A timer, or with {@code dynamic} a family of them. The id is Beam's, with its prefix. */
  public record TimerFamily(String id, TimeDomain domain, boolean dynamic) {
    String name() {
      return id.substring(id.indexOf('-') + 1);
    }
  }

  static ParDoSpec of(ParDo.MultiOutput<?, ?> parDo, PCollection<?> input) {
    DoFn<?, ?> fn = parDo.getFn();
    DoFnSignature signature = DoFnSignatures.signatureForDoFn(fn);
    List<TupleTag<?>> tags = new ArrayList<>(List.of(parDo.getMainOutputTag()));
    tags.addAll(parDo.getAdditionalOutputTags().getAll());
    Map<String, TimerFamily> timers = new TreeMap<>();
    signature
        .timerDeclarations()
        .forEach(
            (id, timer) ->
                timers.put(
                    id,
                    new TimerFamily(
                        id, DoFnSignatures.getTimerSpecOrThrow(timer, fn).getTimeDomain(), false)));
    signature
        .timerFamilyDeclarations()
        .forEach(
            (id, family) ->
                timers.put(
                    id,
                    new TimerFamily(
                        id,
                        DoFnSignatures.getTimerFamilySpecOrThrow(family, fn).getTimeDomain(),
                        true)));
    return new ParDoSpec(
        SerializableUtils.serializeToByteArray(fn),
        signature,
        ParDo.getDoFnSchemaInformation(fn, input),
        tags,
        parDo.getSideInputs(),
        List.copyOf(timers.values()));
  }

  public List<String> states() {
    return signature.stateDeclarations().keySet().stream().sorted().toList();
  }
}
