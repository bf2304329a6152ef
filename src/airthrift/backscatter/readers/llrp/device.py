"""The emulated reader, with no sockets and no clock: messages and time in, messages out.

As on a real reader, ROSpecs outlive the connection that added them.
"""

import math
from dataclasses import replace

from llrpkit.protocol import LLRPMessage, enums, impinj, messages, params

from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.airtime import Airtime
from airthrift.backscatter.readers.llrp.configuration import Configuration, event
from airthrift.backscatter.readers.llrp.connection import RefusalError
from airthrift.backscatter.readers.llrp.operation import Operation
from airthrift.backscatter.readers.llrp.specs import antenna_specs, radio_configurations
from airthrift.backscatter.readers.llrp.tables import read_tables

_MAX_SPECS = 64
_State = enums.ROSpecState


class Device:
    """An LLRP reader in ``scenario``. What it has to send gathers in ``outbox``."""

    def __init__(
        self,
        capabilities: messages.GET_READER_CAPABILITIES_RESPONSE,
        scenario: Scenario,
        seed: int = 0,
        source: str = "the emulator",
    ) -> None:
        self.tables = read_tables(capabilities, source)
        self.airtime = Airtime(scenario, seed, list(dict.fromkeys(self.tables.rates.values())))
        self.configuration = Configuration(self.tables)
        self.specs: dict[int, params.ROSpec] = {}
        self.operation: Operation | None = None
        self.outbox: list[LLRPMessage] = []
        self.now_s = 0.0
        self._capabilities = capabilities
        self._starts_s: dict[int, float] = {}
        self._silent_until_s: dict[tuple[int, str], float] = {}

    def advance(self, now_s: float) -> None:
        """Let time pass, up to ``now_s`` since the device was made."""
        while self.now_s < now_s:
            self._start_what_is_due()
            operation = self.operation
            due_s = (
                operation.ends_s if operation else min(self._starts_s.values(), default=math.inf)
            )
            duration_s, self.now_s = min(now_s, due_s) - self.now_s, min(now_s, due_s)
            if operation and operation.reaches_tags:
                self._transmit(operation, duration_s)
            else:
                self.airtime.rest(duration_s)
            if operation and self.now_s >= operation.ends_s:
                self._stop(operation.spec)

    def handle(self, request: LLRPMessage) -> None:
        """Carry out a client's message. Its answer goes out before whatever it set off."""
        place = len(self.outbox)
        name = f"{type(request).__name__}_RESPONSE"
        answer_type = getattr(messages, name, getattr(impinj, name, messages.ERROR_MESSAGE))
        try:
            answer = self._carry_out(request)
            if answer is None and answer_type is not messages.ERROR_MESSAGE:
                answer = answer_type(llrp_status=params.LLRPStatus())
        except RefusalError as refusal:
            answer = answer_type(
                llrp_status=_status(enums.StatusCode.M_ParameterError, str(refusal))
            )
        except NotImplementedError:
            cause = f"the emulator does not do {type(request).__name__}"
            answer = messages.ERROR_MESSAGE(
                llrp_status=_status(enums.StatusCode.M_UnsupportedMessage, cause)
            )
        if answer is not None:
            answer.message_id = request.message_id
            self.outbox.insert(place, answer)

    def _carry_out(self, request: LLRPMessage) -> LLRPMessage | None:
        done = params.LLRPStatus()
        match request:
            case messages.GET_READER_CAPABILITIES():
                return replace(self._capabilities)
            case messages.GET_READER_CONFIG():
                return self.configuration.describe()
            case messages.GET_ROSPECS():
                specs = [replace(spec) for spec in self.specs.values()]
                return messages.GET_ROSPECS_RESPONSE(llrp_status=done, ro_specs=specs)
            case messages.GET_REPORT():
                return self.operation.report() if self.operation else messages.RO_ACCESS_REPORT()
            case messages.SET_READER_CONFIG():
                if request.reset_to_factory_default:
                    self._disable(0, delete=True)
                    self.configuration = Configuration(self.tables)
                self.configuration.change(request)
            case messages.ADD_ROSPEC():
                self._add(request.ro_spec)
            case messages.ENABLE_ROSPEC():
                self._enable(request.ro_spec_id)
            case messages.START_ROSPEC():
                self._start(self._in_state(request.ro_spec_id, _State.Inactive))
            case messages.STOP_ROSPEC():
                self._stop(self._in_state(request.ro_spec_id, _State.Active), on_request=True)
            case messages.DISABLE_ROSPEC() | messages.DELETE_ROSPEC():
                self._disable(request.ro_spec_id, isinstance(request, messages.DELETE_ROSPEC))
            case _ if not isinstance(request, _NOTHING_TO_DO):
                raise NotImplementedError
        return None

    def _add(self, spec: params.ROSpec) -> None:
        if spec.ro_spec_id == 0 or spec.ro_spec_id in self.specs:
            raise RefusalError(f"the ROSpec identifier {spec.ro_spec_id} is not free")
        if len(self.specs) >= min(self.tables.max_specs or _MAX_SPECS, _MAX_SPECS):
            raise RefusalError("there is no room for another ROSpec")
        if spec.current_state != _State.Disabled or not antenna_specs(spec):
            raise RefusalError("a new ROSpec must be disabled and hold an AISpec")
        self.configuration.radio_with(radio_configurations(spec))
        self.specs[spec.ro_spec_id] = spec

    def _enable(self, spec_id: int) -> None:
        for spec in self._chosen(spec_id):
            if spec.current_state == _State.Disabled:
                spec.current_state = _State.Inactive
                trigger = spec.ro_boundary_spec.ro_spec_start_trigger
                if _is_immediate(spec):
                    self._starts_s[spec.ro_spec_id] = self.now_s
                elif periodic := trigger.periodic_trigger_value:
                    self._starts_s[spec.ro_spec_id] = self.now_s + periodic.offset / 1e3
        self._start_what_is_due()

    def _disable(self, spec_id: int, delete: bool) -> None:
        for spec in self._chosen(spec_id):
            if spec.current_state == _State.Active:
                self._stop(spec, on_request=True)
            spec.current_state = _State.Disabled
            self._starts_s.pop(spec.ro_spec_id, None)
            if delete:
                del self.specs[spec.ro_spec_id]

    def _start_what_is_due(self) -> None:
        due = [spec_id for spec_id, start_s in self._starts_s.items() if start_s <= self.now_s]
        if due and self.operation is None:
            self._start(self.specs[due[0]])

    def _start(self, spec: params.ROSpec) -> None:
        if self.operation:
            raise RefusalError("another ROSpec is active")
        self._starts_s.pop(spec.ro_spec_id, None)
        periodic = spec.ro_boundary_spec.ro_spec_start_trigger.periodic_trigger_value
        if periodic and periodic.period:
            self._starts_s[spec.ro_spec_id] = self.now_s + periodic.period / 1e3
        spec.current_state = _State.Active
        self.operation = Operation(spec, self.configuration.reporting, self.now_s)
        self._announce(spec, enums.ROSpecEventType.Start_Of_ROSpec)

    def _stop(self, spec: params.ROSpec, on_request: bool = False) -> None:
        if self.operation and self.operation.owes_report:
            self.outbox.append(self.operation.report())
        spec.current_state, self.operation = _State.Inactive, None
        self._announce(spec, enums.ROSpecEventType.End_Of_ROSpec)
        if _is_immediate(spec) and not on_request:
            self._starts_s[spec.ro_spec_id] = self.now_s

    def _transmit(self, operation: Operation, duration_s: float) -> None:
        radio = self.configuration.radio_with(radio_configurations(operation.spec))
        rates = list(self.tables.rates.values())
        rate = self.tables.rates.get(radio.mode, rates[len(rates) // 2])
        seen = self.airtime.transmit(self.tables.powers_dbm[radio.power_index], rate, duration_s)
        self.outbox += operation.record(seen, self.now_s, radio.session, self._silent_until_s)

    def _announce(self, spec: params.ROSpec, kind: enums.ROSpecEventType) -> None:
        if self.configuration.events[enums.NotificationEventType.ROSpec_Event]:
            change = params.ROSpecEvent(event_type=kind, ro_spec_id=spec.ro_spec_id)
            self.outbox.append(event(ro_spec_event=change))

    def _chosen(self, spec_id: int) -> list[params.ROSpec]:
        """The identifier 0 means all."""
        if spec_id and spec_id not in self.specs:
            raise RefusalError(f"there is no ROSpec {spec_id}")
        return [spec for spec in self.specs.values() if spec_id in (0, spec.ro_spec_id)]

    def _in_state(self, spec_id: int, state: enums.ROSpecState) -> params.ROSpec:
        spec = self.specs.get(spec_id)
        if spec is None or spec.current_state != state:
            raise RefusalError(f"there is no {state.name.lower()} ROSpec {spec_id}")
        return spec


# The emulator holds no AccessSpecs and withholds no reports.
_NOTHING_TO_DO = (
    impinj.IMPINJ_ENABLE_EXTENSIONS,
    messages.CLOSE_CONNECTION,
    messages.DELETE_ACCESSSPEC,
    messages.DISABLE_ACCESSSPEC,
    messages.ENABLE_EVENTS_AND_REPORTS,
    messages.GET_ACCESSSPECS,
    messages.KEEPALIVE_ACK,
)


def _is_immediate(spec: params.ROSpec) -> bool:
    trigger = spec.ro_boundary_spec.ro_spec_start_trigger.ro_spec_start_trigger_type
    return trigger == enums.ROSpecStartTriggerType.Immediate


def _status(code: enums.StatusCode, cause: str) -> params.LLRPStatus:
    return params.LLRPStatus(status_code=code, error_description=cause)
