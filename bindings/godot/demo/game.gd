extends Node3D
## All of the village's own code.

var partner: TownclockNpc

@onready var town: Townclock = $Townclock


func _process(delta: float) -> void:
	var way := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	$Player.position += Vector3(way.x, 0, way.y) * 6 * delta
	$Clock.text = "Day %d, %s" % [town.get_day() + 1, town.get_clock()]
	$Speech.text = "%s: %s" % [partner.display_name, partner.meta.line] if is_instance_valid(partner) else ""


func _unhandled_key_input(event: InputEvent) -> void:
	match event.keycode if event.is_pressed() and not event.is_echo() else KEY_NONE:
		KEY_E when is_instance_valid(partner):
			partner.unhold()
			partner = null
		KEY_E:
			partner = town.get_nearest_npc($Player, 3)
			if partner:
				partner.hold($Player)
		KEY_Z:
			town.skip_to("06:00")
		KEY_F5:
			town.save_to_file()
		KEY_F9:
			town.load_from_file()


func _on_npc_appeared(npc: TownclockNpc) -> void:
	var label: Label3D = npc.body.get_node("Label")
	npc.doing_changed.connect(func(doing): label.text = npc.display_name + "\n" + doing.get("block", {}).get("id", ""))
